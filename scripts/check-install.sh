#!/usr/bin/env bash
# Installs the package as users do, outside the checkout, and runs a real job with each install.
# Usage: scripts/check-install.sh [OTHER_NODE]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat > agent.sh <<'AGENT'
prompt=$(cat)
case $NIGHTSHIFT_STEP in
  plan) case $prompt in *"<reference>"*) echo '{"steps":["Add"]}' ;; *) echo '{"steps":[]}' ;; esac ;;
  implement) echo 'exports.b = 2;' >> a.js; echo '{"summary":"Add b"}' ;;
  *) echo '{"passed":true}' ;;
esac
AGENT

run_job() {
  local node=$1 prefix=$2 home
  home=$(mktemp -d "$work/home-XXXX")
  git init -q -b main "$home/app"
  echo 'exports.a = 1;' > "$home/app/a.js"
  git -C "$home/app" add a.js
  git -C "$home/app" -c user.name=Owner -c user.email=owner@example.invalid commit -qm Start
  mkdir "$home/.nightshift"
  echo "providers: { kind: budget, tokens_per_day: 1000000, agent: { command: [sh, $work/agent.sh] } }" > "$home/.nightshift/config.yaml"
  local cli=(env -i "HOME=$home" "PATH=$(dirname "$node"):$PATH" DBUS_SYSTEM_BUS_ADDRESS=unix:path=/dev/null "$prefix/bin/nightshift")
  test "$("${cli[@]}" --version)" = "$(node -p "require('$root/package.json').version")"
  "${cli[@]}" run --now --repo "$home/app" --task code-quality
  git -C "$home/app" show nightshift/code-quality:a.js | grep -q 'exports.b'
  for command in status brief report verify; do "${cli[@]}" "$command" > /dev/null; done
  echo "OK: $(basename "$prefix") on Node $("$node" --version)"
}

for route in tarball git; do
  mkdir "$route"
  if [ $route = git ]; then source="git+file://$root"; else source=$root; fi
  npm pack --loglevel=error --pack-destination "$route" "$source" > /dev/null
  npm install --global --loglevel=error --prefix "$work/$route" "./$route"/*.tgz > /dev/null
  run_job "$(command -v node)" "$work/$route"
done
if tar -tzf tarball/*.tgz | grep -E '^package/(src|test|bench|scripts|docs)/'; then
  echo "The package holds files that do not run." >&2
  exit 1
fi
if [ $# -gt 0 ]; then run_job "$1" "$work/tarball"; fi
