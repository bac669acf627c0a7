#!/usr/bin/env bash
# Decides whether the agent may run when the cap command gave no answer, because the binary could
# not be had or crashed. With no stated limit the agent runs as if scopefit were not there. A stated
# limit cannot be checked, so that is a refusal. It runs under macOS's bash 3.2 and Git Bash too.
set -uo pipefail

config=.github/scopefit.yml
copy=$RUNNER_TEMP/scopefit-config.yml

# fetch copies a repository's config from its default branch, and prints the HTTP status.
fetch() {
  printf '%s\n' "Accept: application/vnd.github.raw" ${SCOPEFIT_TOKEN:+"Authorization: Bearer $SCOPEFIT_TOKEN"} |
    curl --silent --location --retry 1 --max-time 10 --header @- --output "$copy" --write-out '%{http_code}' \
      "$GITHUB_API_URL/repos/$1/contents/$config"
}

# settings prints the config without its comments. The checkout stands in only when GitHub does not give it.
# It fails if the token is refused or has no calls left, and there is no checkout: then any limit may be stated.
settings() {
  local status file=$GITHUB_WORKSPACE/$config
  status=$(fetch "$GITHUB_REPOSITORY")
  [ "$status" != 404 ] || status=$(fetch "${GITHUB_REPOSITORY%%/*}/.github")
  case $status in
    200) file=$copy ;;
    404) return 0 ;;
    401 | 403 | 429) [ -d "$GITHUB_WORKSPACE/.github" ] || return 1 ;;
  esac
  [ ! -f "$file" ] || tr -d '\000\r"'\' <"$file" | sed -E 's/(^|[[:space:]])#.*//'
}

if grep -qixE 'true|yes|on|1' <<<"${SCOPEFIT_OBSERVE:-}"; then exit 0; fi
unknown=false
stated=$(settings) || unknown=true
if grep -qiE '(^|[^a-z_])dry_run *: *(true|yes|on)' <<<"$stated"; then exit 0; fi

# A limit of 0 is none. A parent may state any.
limit='(_budget_usd|runs_per_[a-z]+|max_turns) *: *($|[^ 0]|0\.0*[1-9])|skip *: *(true|yes|on)|extends *:'
if $unknown || grep -qiE "$limit" <<<"$stated"; then
  reason="scopefit could not run, so the limits in $config cannot be checked"
  printf '%s\n' should_run=false "reason=refused: $reason" >>"$GITHUB_OUTPUT"
  echo "::error title=scopefit::The agent did not run: $reason. Fix the failure above, and run the job again."
fi
