"""Runs its argument, and then each JSON string of its input as a script, in a child.

For each it prints two JSON values: the child's process id, and then its output and exit status.
The child leads a process group and ends as any script does, so it shows the mount the same calls and the same status.
"""
import gc, json, os, sys

scope = {}
exec(sys.argv[1], scope)
gc.freeze()  # or each child would copy every page as it ends

for line in sys.stdin:
    read, write = os.pipe()
    if os.fork() == 0:
        os.setpgid(0, 0)
        print(os.readlink("/proc/self"), flush=True)  # getpid would answer for this pid namespace, not the test's
        os.dup2(write, 1)
        os.dup2(write, 2)
        exec(json.loads(line), scope)
        break
    os.close(write)
    with open(read, errors="replace") as pipe:
        output = pipe.read()
    print(json.dumps({"Output": output, "Status": os.waitstatus_to_exitcode(os.wait()[1])}), flush=True)
