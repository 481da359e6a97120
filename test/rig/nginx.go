package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// nginxFrame keeps all of nginx's files in its own folder, and changes no default that a request could notice.
const nginxFrame = `
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
	server {
		listen %s;
		%s
	}
}`

// Nginx runs a real nginx with these directives in its one server, until the test ends. It returns the address.
func Nginx(t testing.TB, directives string) string {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil {
		Unavailable(t, "nginx is not on the PATH")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	address, dir := free.Addr().String(), t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxFrame, address, directives), 0o600))
	Check(t, free.Close())
	process, err := Launch(exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	Check(t, err)
	t.Cleanup(func() { _ = process.Stop() })
	Eventually(t, func() error {
		if process.Exited() {
			t.Fatal(process.Stderr())
		}
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return address
}
