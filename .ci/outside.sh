# shellcheck shell=bash
# For the checks that use nestim from outside the checkout. It moves to a scratch folder.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset NESTIM_PLUGIN_PATH

fail() {
  say "failed: $*"
  exit 1
}

# main_job PROGRAM
main_job() {
  "$1" fit "$checkout/../shared/data/response-times/correct.csv" --distribution shifted-weibull \
    --response rt --by id,condition --format json >fits.json
  local converged
  converged=$(grep -oE '"status": ?"converged"' fits.json | wc -l)
  ((converged == 34)) || fail "$converged fits converged, not 34"
  say "34 fits converged"
}
