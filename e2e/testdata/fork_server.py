"""Runs its argument, and then the script of each request on its input, in a child.

For each it prints two JSON values: the child's process id, and then its output and exit status.
The child leads a process group and fails as any script does, so a mount sees the same calls and the same status.
"""
import ctypes, gc, json, os, sys

libc = ctypes.CDLL(None)
PR_SET_DUMPABLE = 4


def put_children_in(namespace):
    with open(namespace) as file:
        assert libc.setns(file.fileno(), 0) == 0


def become(user):
    os.setgroups(user["Groups"] or [])
    os.setgid(user["Gid"])
    os.setuid(user["Uid"])
    libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)  # as after an exec; otherwise its files in /proc are root's


scope = {}
exec(sys.argv[1], scope)
gc.freeze()  # or each child would copy every page as it ends

for line in sys.stdin:
    request = json.loads(line)
    read, write = os.pipe()
    if request["Namespace"]:
        put_children_in(request["Namespace"])
    if os.fork() == 0:
        os.setpgid(0, 0)
        os.chdir(request["Dir"])
        print(os.readlink("/proc/self"), flush=True)  # getpid would answer for its own pid namespace
        os.dup2(write, 1)
        os.dup2(write, 2)
        if request["User"]:
            become(request["User"])
        exec(request["Script"], scope)
        os._exit(0)  # unloading the modules takes longer than the script
    if request["Namespace"]:
        put_children_in("/proc/self/ns/pid")
    os.close(write)
    with open(read, errors="replace") as pipe:
        output = pipe.read()
    print(json.dumps({"Output": output, "Status": os.waitstatus_to_exitcode(os.wait()[1])}), flush=True)
