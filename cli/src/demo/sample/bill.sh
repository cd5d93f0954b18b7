# Amounts are written like 12.50, and counted in cents.

cents() { echo $((${1%.*} * 100 + 1${1#*.} - 100)); }

money() { printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100)); }

sum() {
    sum=0
    for amount; do sum=$((sum + $(cents "$amount"))); done
    echo "$sum"
}

case $1 in
total) shift && money "$(sum "$@")" ;;
*)
    # Any other command is a file in commands/.
    here=${0%bill.sh} && file=${here:-./}commands/$1.sh
    [ -f "$file" ] || { echo "unknown command: $1" >&2 && exit 2; }
    shift && . "$file"
    ;;
esac
