failed=0

# check EXPECTED ARGUMENT...
check() {
    expected=$1 && shift
    actual=$(echo $(sh bill.sh "$@" 2>&1))
    if [ "$actual" = "$expected" ]; then
        echo "ok: $*"
    else
        echo "FAILED: $* gave $actual, not $expected" && failed=1
    fi
}

check "100.00" total 61.50 38.50
check "0.09" total 0.08 0.01
for more in tests/*.sh; do [ -f "$more" ] && . "./$more"; done
exit "$failed"
