//go:build interop

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// installation is a shell outside the checkout, with a tagged clone of the last commit in $CLONE.
type installation struct {
	t           *testing.T
	home, clone string
	prefix      string
}

func (i installation) run(script string) string {
	i.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	shell.Dir, shell.WaitDelay = i.home, time.Second
	shell.Env = append(os.Environ(), "LC_ALL=C", "MAKEFLAGS=-s", "CLONE="+i.clone, "ROOT="+i.prefix, "ARCH="+runtime.GOARCH,
		"PATH="+i.prefix+"/bin:"+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if err != nil {
		i.t.Fatalf("%s\n%v: %s", script, err, output)
	}
	return string(output)
}

func (i installation) expect(script, want string) {
	i.t.Helper()
	if got := i.run(script); got != want {
		i.t.Errorf("%s\n got: %q\nwant: %q", script, got, want)
	}
}

// in moves to a new directory, and expects tablefs under a prefix that is relative to it or absolute.
func (i installation) in(t *testing.T, prefix string) installation {
	i.t, i.home, i.prefix = t, t.TempDir(), prefix
	if !filepath.IsAbs(prefix) {
		i.prefix = filepath.Join(i.home, prefix)
	}
	t.Cleanup(func() { mounttest.DetachUnder(i.home) })
	return i
}

// mayInstall tells whether the system's own directories can be used without replacing anything.
func mayInstall() bool {
	_, helper := os.Lstat("/sbin/mount.tablefs")
	_, program := os.Lstat("/usr/bin/tablefs")
	return os.Geteuid() == 0 && os.IsNotExist(helper) && os.IsNotExist(program)
}

func TestInstalled(t *testing.T) {
	mounttest.Require(t)
	mounttest.RequirePrograms(t, "git", "make", "dpkg-deb", "man", "systemd-analyze", "zsh", "fish")
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	source := installation{clone: t.TempDir()}.in(t, checkout)
	source.run(`git clone -q "file://$ROOT" "$CLONE"; cd "$CLONE"; git tag v1.98.7-rc1; make dist ARCHITECTURES=$ARCH
		cd dist; sha256sum --check SHA256SUMS`)

	t.Run("clone", func(t *testing.T) {
		i := source.in(t, "a prefix")
		settings, system := ` -C "$CLONE" PREFIX="$ROOT"`, mayInstall()
		if system {
			settings += " SBINDIR=/sbin"
		}
		defer i.expect("make uninstall"+settings+`; find "$ROOT" ! -type d`, "")
		i.run("make install" + settings)
		i.checkUse()
		i.checkManualAndUnit()
		i.checkCompletion()
		if system {
			i.checkFstab()
		}
	})
	t.Run("deb", func(t *testing.T) {
		if !mayInstall() {
			t.Log("unpacking the package only: installing it needs root, and a machine without tablefs")
			i := source.in(t, "usr")
			i.run(`dpkg-deb --extract "$CLONE"/dist/*.deb .`)
			i.checkUse()
			return
		}
		i := source.in(t, "/usr")
		defer i.expect(`dpkg --purge tablefs >/dev/null; find /usr/{bin,sbin,share/doc,lib/systemd/system} -maxdepth 1 -name '*tablefs*'`, "")
		i.run(`dpkg --install "$CLONE"/dist/*.deb`)
		i.expect(`dpkg-query --show --showformat '${Version} ${Depends}' tablefs`, "1.98.7~rc1 fuse3")
		i.checkUse()
		i.checkFstab()
	})
	t.Run("archive", func(t *testing.T) {
		i := source.in(t, "unpacked")
		i.run(`mkdir "$ROOT"; tar -C "$ROOT" --strip-components=1 -xf "$CLONE"/dist/*.tar.gz`)
		i.checkUse()
		i.run(`"$ROOT/sbin/mount.tablefs" store mnt -o ro; tablefs unmount mnt
			grep -q '^======== github.com/hanwen/go-fuse' "$ROOT/share/doc/tablefs/THIRD-PARTY-NOTICES"`)
	})
	t.Run("plain go build", func(t *testing.T) {
		source.in(t, ".").expect(`go build -C "$CLONE" -buildvcs=auto -trimpath -o "$ROOT/bin/" ./cmd/tablefs; tablefs --version | cut -d' ' -f3`, "1.98.7-rc1\n")
	})
}

func (i installation) checkUse() {
	i.t.Helper()
	i.expect(`command -v tablefs; tablefs --version | cut -d, -f1`, i.prefix+"/bin/tablefs\ntablefs version 1.98.7-rc1 (store format 2\n")
	i.expect(`tablefs mount store mnt; mkdir mnt/sales
		printf 'city,amount\nParis,150\nLyon,20\n' > jan.csv; cp jan.csv mnt/sales/incoming/
		cat 'mnt/sales/query/amount>100/out.csv'; tablefs unmount mnt`, "city,amount\nParis,150\n")
}

// checkFstab goes on from the store that checkUse leaves.
func (i installation) checkFstab() {
	i.t.Helper()
	i.expect(`echo "$PWD/store $PWD/mnt tablefs defaults,nofail,_netdev,x-systemd.mount-timeout=30,memory=256MiB,readers=0 0 0" > fstab
		mount -T fstab -a; mount -T fstab -a; findmnt -no FSTYPE mnt
		printf 'city,amount\nNice,300\n' > feb.csv; cp feb.csv mnt/sales/incoming/; umount mnt
		mount -t tablefs store mnt -o ro; cat 'mnt/sales/query/amount>200/out.csv'
		findmnt -no OPTIONS mnt | cut -d, -f1; umount mnt
		mount -f -T fstab "$PWD/mnt"; ls -A mnt
		mount -t tablefs store mnt -o unheard-of 2>/dev/null || echo $?`, "fuse.tablefs\ncity,amount\nNice,300\nro\n1\n")
}

func (i installation) checkManualAndUnit() {
	i.t.Helper()
	for page, want := range map[string]string{"man1/tablefs.1.gz": "--memory SIZE", "man8/mount.tablefs.8.gz": "readers=GROUP"} {
		i.expect(`man --warnings -l "$ROOT/share/man/`+page+`" > page`, "")
		if text := i.run("cat page"); !strings.Contains(text, want) {
			i.t.Errorf("%s lacks %q:\n%s", page, want, text)
		}
	}
	i.expect(`MANPATH="$ROOT/share/man" systemd-analyze verify "$ROOT/lib/systemd/system/tablefs@.service:tablefs@alice.service"`, "")
}

func (i installation) checkCompletion() {
	i.t.Helper()
	i.expect(`source "$ROOT/share/bash-completion/completions/tablefs"; compopt() { echo files; }
		tab() { COMP_WORDS=(tablefs "$@") COMP_CWORD=$#; _tablefs tablefs "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"; }
		tab unm; tab mount store --mem; tab load store t ja; tab mount --memory ''`, "unmount\n--memory\nfiles\n\n\n")
	i.expect(`XDG_DATA_HOME=$PWD XDG_CONFIG_HOME=$PWD fish --no-config -c 'source $ROOT/share/fish/vendor_completions.d/tablefs.fish
		for line in unm "mount store --mem" "load store t ja"; complete -C "tablefs $line"; end' | cut -f1`, "unmount\n--memory\njan.csv\n")
	// zsh completes only at a terminal. There, tablefs is a function that records its arguments.
	i.expect(`timeout 60 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -f
		zpty -w shell "fpath+=(\$ROOT/share/zsh/site-functions); autoload compinit; compinit -uD; tablefs() { echo \$* >> typed }"
		for line in unm "mount store --mem" "load store t ja"; zpty -w shell "tablefs $line$(printf "\t")"
		zpty -w shell exit; zpty -r shell >/dev/null; true'; cat typed`, "unmount\nmount store --memory\nload store t jan.csv\n")
}
