//go:build matrix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// served is where the recipes mount the store.
const served = "/srv/tablefs/tables"

// recipes returns the shell blocks under a heading of docs/servers.md, which scripts/matrix puts beside the test.
func recipes(t *testing.T, heading string, count int) (blocks []string) {
	t.Helper()
	for _, block := range under(heading, codeBlocks(t, "servers.md", "sh")) {
		blocks = append(blocks, block.text)
	}
	if len(blocks) != count {
		t.Fatalf("%q has %d recipes, and the test runs %d", heading, len(blocks), count)
	}
	return blocks
}

// testServers follows docs/servers.md. The machine is its own client, at an address of its loopback device.
func testServers(t *testing.T) {
	mounttest.Use(t, mounttest.Setup{Binary: installedBinary})
	mustRun(t, "ip address add 192.0.2.1/24 dev lo; echo 192.0.2.1 server >> /etc/hosts")
	mustRun(t, "sed -i /^user_allow_other/d /etc/fuse.conf\n"+recipes(t, "Share the mount", 1)[0])
	testList{testReload, testSFTP, testSamba, testNFS, testContainer}.run(t)
}

// attach takes charge of the recipes' service, which is stopped when the test ends.
func attach(t *testing.T) *mounttest.Mount {
	home := t.TempDir()
	// reset-failed, or systemd would refuse so many starts in a row.
	prepare := fmt.Sprintf("systemctl reset-failed; cd %s; chmod 755 . ..; ln -s %s mnt; ln -s /var/lib/tablefs/tables/store store", home, served)
	return mounttest.Attach(t, home, startUnit(t, prepare, "tables"))
}

// followClientRecipe runs a recipe that drops jan.csv into sales, and fetches the table as out.csv.
func followClientRecipe(m *mounttest.Mount, recipe string) {
	m.Run(`printf 'word\nw%s\n' $RANDOM$RANDOM > jan.csv; rm -f out.csv` + "\n" + recipe)
	m.Expect(`cmp out.csv mnt/sales/query/out.csv; grep -cx "$(tail -1 jan.csv)" out.csv`, "1\n")
}

// testReload replaces the service's daemon, which is not root, under a member's upload and a read.
func testReload(t *testing.T) {
	m := attach(t)
	m.Expect(`as() { setpriv --reuid $1 --regid $1 --init-groups bash -ec "$2"; }
		mkdir mnt/reload; (echo n; seq 1000) > mnt/reload/incoming/a.csv
		mkfifo -m 666 begun reloaded; before=$(systemctl show -P MainPID tablefs@tables)
		as sam 'exec 3> mnt/reload/incoming/b.csv; printf "n\n5000\n" >&3
			echo > begun; read < reloaded; echo 5001 >&3; exec 3>&-' &
		exec 4< mnt/reload/query/out.csv
		read < begun; systemctl reload tablefs@tables; echo > reloaded; wc -l <&4; exec 4<&-; wait $!
		for _ in $(seq 120); do kill -0 $before 2>/dev/null || break; sleep 1; done
		kill -0 $before 2>/dev/null && echo "the old daemon is still there"
		systemctl is-active tablefs@tables; wc -l < mnt/reload/query/out.csv
		systemctl reload tablefs@tables; wc -l < mnt/reload/query/out.csv
		systemctl stop tablefs@tables`, "1001\nactive\n1003\n1003\n")
}

func testSFTP(t *testing.T) {
	blocks := recipes(t, "SFTP and scp", 2)
	m := attach(t)
	m.Run(`ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
		for user in ann sam; do install -D -m 644 ~/.ssh/id_ed25519.pub /home/$user/.ssh/authorized_keys; done
		echo "server $(cat /etc/ssh/ssh_host_ed25519_key.pub)" > ~/.ssh/known_hosts
		echo KexAlgorithms curve25519-sha256 > ~/.ssh/config # the default takes seconds under emulation
		systemctl start ssh`)
	t.Cleanup(func() { mustRun(t, "systemctl stop ssh") })
	sftpClient("sftp-server", served).test(t, m)
	scpClient("scp", "scp -q", "").test(t, m)
	scpClient("scp -O", "scp -qO", "'").test(t, m) // a shell on the server reads the name

	m.Run(blocks[0])
	sftpClient("internal-sftp", "/tables").test(t, m)
	followClientRecipe(m, blocks[1])
}

func sftpClient(name, root string) client {
	return client{name: name, cuttable: true, define: `
		batch() { sftp -q -b - $user@server <<< "$1" > /dev/null; }
		put() { batch "put $1 ` + root + `/$2"; }
		get() { batch "get ` + root + `/$1 $2"; }
		move() { batch "rename ` + root + `/$1 ` + root + `/$2"; }`}
}

// scpClient renames by sftp, since scp cannot.
func scpClient(name, scp, quote string) client {
	c := sftpClient(name, served)
	c.define += fmt.Sprintf(`
		put() { %[1]s $1 "$user@server:%[2]s%[3]s/$2%[2]s"; }
		get() { %[1]s $user@server:%[3]s/$1 $2; }`, scp, quote, served)
	return c
}

func testSamba(t *testing.T) {
	blocks := recipes(t, "Samba", 3)
	m := attach(t)
	t.Setenv("PASSWD", "not-a-secret") // both clients read it
	m.Run(`for user in ann sam; do printf '%s\n' $PASSWD $PASSWD | smbpasswd -s -a $user; done` + "\n" + blocks[0])
	t.Cleanup(func() { mustRun(t, "umount -a -l -t cifs; systemctl stop smbd") })

	// smbclient's status misses some failures, but it prints them all.
	client{name: "smbclient", cuttable: true, excel: true, define: `
		smb() { local said; said=$(smbclient //server/tables -U $user -c "$1" 2>&1) && [[ $said != *NT_STATUS* ]] || { echo "$said"; false; }; }
		put() { smb "put $1 $2"; }
		get() { smb "get $1 $2"; }
		move() { smb "rename $1 $2"; }
		remove() { smb "del $1"; }`}.test(t, m)
	followClientRecipe(m, blocks[1])
	followClientRecipe(m, blocks[2])
	cifs := mountedClient("mount.cifs", `there() { (cd /mnt/$user; "$@"); }`)
	cifs.excel = true
	cifs.test(t, m)
	t.Run("listing", func(t *testing.T) {
		m.In(t).Expect(`mkdir mnt/many; (echo n; seq 200000) > mnt/many/incoming/a.csv
			echo 'SELECT count(*) AS n FROM many a, many b WHERE a.n + b.n <> 77' > mnt/_views/slow.sql
			smbclient //server/tables -U ann -c 'ls _views/*' | grep -c slow.csv
			for _ in $(seq 60); do grep -q slow.csv mnt/_running.csv || break; sleep 1; done
			grep -c slow.csv mnt/_running.csv || rm mnt/_views/slow.sql`, "1\n0\n")
	})
	t.Run("lease", func(t *testing.T) {
		m := m.In(t)
		m.Run(`mkdir mnt/lease /mnt/lease; mount -t cifs //server/tables /mnt/lease -o user=sam,nosharesock
			printf 'n\n1\n' > /mnt/lease/lease/incoming/a.csv`)
		mounttest.Eventually(t, "the rows have loaded", func() bool { return m.Run("cat mnt/lease/query/out.csv") == "n\n1\n" })
	})
}

// mountedClient works on files, by a function `there` that runs a command as $user at the top of the tables.
func mountedClient(name, there string) client {
	return client{name: name, define: there + `
		put() { there cp "$PWD/$1" "$2"; }
		get() { there cat "$1" > $2; }
		move() { there mv "$1" "$2"; }
		remove() { there rm "$1"; }`}
}

func testNFS(t *testing.T) {
	blocks := recipes(t, "NFS", 2)
	m := attach(t)
	// A new server refuses opens for 90 seconds, in case it has clients from before a crash.
	m.Run(`printf '[nfsd]\ngrace-time=10\nlease-time=10\n' > /etc/nfs.conf.d/grace.conf` + "\n" + blocks[0])
	t.Cleanup(func() { mustRun(t, "umount -a -l -t nfs,nfs4; systemctl stop nfs-server") })
	followClientRecipe(m, blocks[1])
	nfsClient("v4", "/mnt/tables").test(t, m)
	t.Run("v3", func(t *testing.T) {
		v := nfsClient("v3", "/mnt/v3").visit(t, m)
		v.m.Run("mkdir /mnt/v3; mount -t nfs -o vers=3,nolock server:" + served + " /mnt/v3")
		v.dropsByRename()
	})
}

func nfsClient(name, mountPoint string) client {
	return mountedClient(name, `there() { setpriv --reuid $user --regid $user --init-groups env -C `+mountPoint+` "$@"; }`)
}

func testContainer(t *testing.T) {
	recipe := strings.TrimSpace(recipes(t, "Containers", 1)[0])
	m := attach(t)
	mountedClient("bind", `there() {
		`+strings.ReplaceAll(recipe, " sam", ` '$user'`)+` <<< "cd /mnt/data/tables && ${*@Q}"
		}`).test(t, m)

	t.Run("restart", func(t *testing.T) {
		m := m.In(t)
		m.Run(`mkdir mnt/restart; mkfifo -m 666 started restarted; printf 'n\n1\n' > one.csv; printf 'n\n2\n' > two.csv`)
		const drop = " /mnt/data/tables/restart/incoming/"
		container := beginScript(t, m, recipe+" <<< 'set -e; cp one.csv"+drop+"; echo > started; read < restarted; cp two.csv"+drop+"'")
		m.Run("read < started; systemctl restart tablefs@tables; echo > restarted")
		if output, err := container.wait(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		m.Expect("cat mnt/restart/query/out.csv; systemctl stop tablefs@tables", "n\n1\n2\n")
	})
}
