#!/bin/sh
# isolate.sh COMMAND...: runs a command that starts daemons. As root, it gets a network with only
# loopback, an empty /run and its own processes, so that no daemon is seen from outside or outlives
# it. Elsewhere it runs as it is.
set -eu

namespaces='--net --uts --mount --pid --fork --kill-child --mount-proc'
# getaddrinfo() gives no IPv4 address while 127.0.0.1 is the only one, hence the second.
# shellcheck disable=SC2086,SC2016
if [ "$(id -u)" = 0 ] && unshare $namespaces true 2>/dev/null; then
    exec unshare $namespaces sh -ec '
        ip link set lo up
        ip address add 127.0.0.2/8 dev lo
        hostname localhost
        mount -t tmpfs tmpfs /run
        mkdir /run/sshd
        "$@"' sh "$@"
fi
exec "$@"
