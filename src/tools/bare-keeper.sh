#!/bin/sh
# Stands in for the keeper in the tests beside it: drops the mode and the folder.
shift 2
exec "$@"
