# shellcheck shell=bash
# Package installation, and what else the scripts in ci/ share.

# jobs_to_run: one per core, unless CMAKE_BUILD_PARALLEL_LEVEL says otherwise.
jobs_to_run() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }

# install_packages NAME...: installs those Debian or Ubuntu packages that are
# missing, after naming them. Uses sudo only when something is missing.
install_packages() {
  local name missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "No dpkg here; assuming that the equivalents of these are installed: $*" >&2
    return 0
  fi
  for name; do
    # These are often newer copies from elsewhere, which should stay in use.
    case $name in
      ccache | cmake | ninja-build) ! command -v "${name%-build}" >/dev/null || continue ;;
    esac
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "This needs root, and sudo is missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
  # One dead source fails the update, though the others may have all we need.
  "${apt[@]}" update >&2 || echo "Going on with the package lists that arrived." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# install_listed FILE...: the same for files of names, one a line, with
# comments after #.
install_listed() {
  local names
  mapfile -t names < <(sed -e 's/ *#.*//' -e '/^$/d' "$@")
  install_packages "${names[@]}"
}
