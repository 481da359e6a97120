package network

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const device = "wan"

func (r *Region) open() (err error) {
	// The name goes at once, so that not even kill -9 leaves a namespace behind.
	name := "ringlet-chaos-" + rand.Text()
	if err := run("", "ip", "netns", "add", name); err != nil {
		return err
	}
	r.namespace, err = os.Open("/var/run/netns/" + name)
	if err := errors.Join(err, run("", "ip", "netns", "delete", name)); err != nil {
		return err
	}
	if err := r.inside(r.openWire); err != nil {
		return err
	}
	script := fmt.Sprintf("link set lo up\nlink set %s mtu %d up\n", device, mtu)
	for host := 1; host <= Hosts; host++ {
		script += fmt.Sprintf("address add %s/16 dev %s\n", r.Address(host), device)
	}
	return run(script, append(r.Wrap(), "ip", "-batch", "-")...)
}

func run(input string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (r *Region) openWire() error {
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return fmt.Errorf("open /dev/net/tun: %w", err)
	}
	err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
	r.wire = os.NewFile(uintptr(fd), device)
	return err
}

// inside calls do on a thread that is in the region's namespace meanwhile.
func (r *Region) inside(do func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return err
	}
	defer home.Close()
	if err := unix.Setns(int(r.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("enter the region %s: %w", r.Name, err)
	}
	defer func() {
		if err := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET); err != nil {
			panic(fmt.Errorf("a thread cannot leave the region %s: %w", r.Name, err))
		}
	}()
	return do()
}

// Dial connects from inside the region, so it works through a cut. The address must be numeric.
func (r *Region) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = r.inside(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

// Listen opens a port inside the region.
func (r *Region) Listen(address string) (port net.Listener, err error) {
	err = r.inside(func() error {
		port, err = net.Listen("tcp", address)
		return err
	})
	return port, err
}

// Flowing returns an error while a connection waits to retransmit. TCP backs
// off, so after a cut that can last as long as the cut did.
func (n *Network) Flowing() error {
	const state, established, retransmits = 3, "01", 6
	for _, r := range n.regions {
		err := r.inside(func() error {
			table, err := os.ReadFile("/proc/thread-self/net/tcp")
			for line := range strings.Lines(string(table)) {
				if row := strings.Fields(line); row[state] == established && strings.Trim(row[retransmits], "0") != "" {
					return fmt.Errorf("a connection of the region %s is backing off", r.Name)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
