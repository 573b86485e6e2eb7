# shellcheck shell=bash
# Programs and libraries from conda-forge, for the scripts in ci/.

conda=${XDG_CACHE_HOME:-$HOME/.cache}/xbench/conda

# conda_prefix NAME MICROMAMBA_ARGUMENT...: makes the prefix $conda/NAME, unless
# it was made with the same arguments before.
conda_prefix() {
  local prefix=$conda/$1 log
  shift
  [[ ! -e $prefix/complete || $(<"$prefix/complete") != "$*" ]] || return 0
  rm -rf "$prefix"
  if ! log=$(micromamba create -y -p "$prefix" -c conda-forge "$@" 2>&1); then
    echo "$log" >&2
    return 1
  fi
  echo "$*" >"$prefix/complete"
}

# fetch_cufile_header: for a CUDA toolkit that comes without it.
fetch_cufile_header() {
  conda_prefix cufile-headers --no-deps 'libcufile-dev=1.15*'
  export CUFILE_HOME=$conda/cufile-headers/targets/x86_64-linux
}
