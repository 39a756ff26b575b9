#!/bin/sh
# Installs Redis with the system's package manager, where it is missing. Asks first, unless root.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

if has redis-server || has valkey-server; then exit 0; fi

as_root=sudo
if has apt-get; then install="apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y redis-server"
elif has dnf; then install="dnf install -y valkey || dnf install -y redis"
elif has pacman; then install="pacman -S --noconfirm valkey"
elif has zypper; then install="zypper install -y redis"
elif has apk; then install="apk add redis"
elif has brew; then install="brew install redis" as_root=
else
    echo "issuesmith needs redis-server or valkey-server on the PATH. Install one, then try again." >&2
    exit 1
fi

if [ "$(id -u)" = 0 ]; then exec sh -c "$install"; fi

printf 'issuesmith needs Redis. Run "%s"%s? [y/N] ' "$install" "${as_root:+ with sudo}"
read -r answer || answer=
case "$answer" in
    [yY]*) exec $as_root sh -c "$install" ;;
    *) echo "Install redis-server or valkey-server, then try again." >&2; exit 1 ;;
esac
