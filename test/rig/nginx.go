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
	%s
}`

// Nginx runs a real nginx with these directives in its one server, until the test ends. It returns the address.
func Nginx(t testing.TB, directives string) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	address := free.Addr().String()
	Check(t, free.Close())
	NginxSite(t, address, fmt.Sprintf("server {\nlisten %s;\n%s\n}", address, directives))
	return address
}

// NginxSite is [Nginx] for whole server blocks, as in a file of conf.d. It returns once nginx listens on the address.
func NginxSite(t testing.TB, address, site string) {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil {
		Unavailable(t, "nginx is not on the PATH")
	}
	dir := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxFrame, site), 0o600))
	process, err := Launch(exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	Check(t, err)
	t.Cleanup(func() { _ = process.Stop() })
	process.AwaitListening(t, address)
}
