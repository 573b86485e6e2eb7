"""usage: deny.py ERRNO CALL[,CALL...] COMMAND...

Runs COMMAND under a seccomp filter that fails those system calls, as a
container's profile does.
"""

import errno
import os
import sys

import seccomp

profile = seccomp.SyscallFilter(seccomp.ALLOW)
for call in sys.argv[2].split(","):
    profile.add_rule(seccomp.ERRNO(getattr(errno, sys.argv[1])), call)
profile.load()
os.execvp(sys.argv[3], sys.argv[3:])
