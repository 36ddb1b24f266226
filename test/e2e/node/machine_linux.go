//go:build e2e

package node

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

//go:embed etc
var configuration embed.FS

// machine runs the programs of a cluster. They end with the PID namespace, so nothing stops them.
type machine struct{ dir string }

func (m machine) boot() (*Cluster, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cluster, err := m.configure()
	if err != nil {
		return nil, err
	}

	m.start("containerd", "--config=etc/containerd.toml")
	m.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync")
	m.start("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--advertise-address="+nodeIP,
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-cluster-ip-range="+serviceRange,
		"--kubelet-preferred-address-types=InternalIP", "--disable-admission-plugins=TaintNodesByCondition")
	err = errors.Join(
		await(ctx, cluster, "ctr", "--namespace=k8s.io", "images", "import", filepath.Join(m.dir, "busybox.tar")),
		await(ctx, cluster, "kubectl", "get", "--raw=/readyz"),
	)
	if err != nil {
		return nil, err
	}

	// With no node lifecycle controller, a starved machine is not taken for a dead one.
	m.start("kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0",
		"--root-ca-file=tls.crt", "--controllers=*,-node-lifecycle-controller", "--kube-api-qps=200", "--kube-api-burst=400",
		"--flex-volume-plugin-dir=/var/lib/volume-plugins")
	m.start("kube-scheduler", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0")
	m.start("kubelet", "--kubeconfig=kubeconfig", "--config=etc/kubelet.yaml", "--node-ip="+nodeIP)
	m.start("kube-proxy", "--kubeconfig=kubeconfig", "--oom-score-adj=0", "--conntrack-max-per-core=0",
		"--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0")
	return cluster, errors.Join(
		await(ctx, cluster, "kubectl", "wait", "node/node", "--for=condition=Ready"),
		await(ctx, cluster, "kubectl", "get", "serviceaccount/default"),
		await(ctx, cluster, "busybox", "nc", "-w", "1", apiServiceIP, "443", "-e", "true"),
	)
}

func (m machine) configure() (*Cluster, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(nodeIP, []net.IP{net.ParseIP(apiServiceIP)}, nil)
	if err != nil {
		return nil, err
	}
	token, kubeconfig := rand.Text(), filepath.Join(m.dir, "kubeconfig")
	err = errors.Join(
		os.CopyFS(m.dir, configuration),
		write(filepath.Join(m.dir, "tls.crt"), string(certificate)),
		write(filepath.Join(m.dir, "tls.key"), string(key)),
		write(filepath.Join(m.dir, "tokens.csv"), token+",admin,admin,system:masters\n"),
		writeBusyboxImage(filepath.Join(m.dir, "busybox.tar")),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"node": {Server: "https://" + nodeIP + ":6443", CertificateAuthorityData: certificate}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
			Contexts:       map[string]*clientcmdapi.Context{"node": {Cluster: "node", AuthInfo: "admin"}},
			CurrentContext: "node",
		}, kubeconfig),
		os.Setenv("KUBECACHEDIR", filepath.Join(m.dir, "kubectl")), // Every node has the same address.
	)
	if err != nil {
		return nil, err
	}
	cluster, err := connect(kubeconfig)
	if err != nil {
		return nil, err
	}
	cluster.HostIP, cluster.Busybox, cluster.private = nodeIP, busyboxImage, true
	return cluster, nil
}

// start runs a program, and starts it again whenever it ends, as a service manager would.
func (m machine) start(program string, args ...string) {
	go wait.Forever(func() {
		output, err := os.Create(filepath.Join(m.dir, program+".log"))
		if err == nil {
			defer output.Close()
			cmd := exec.CommandContext(context.Background(), program, args...)
			cmd.Dir, cmd.Stdout, cmd.Stderr = m.dir, output, output
			err = cmd.Run()
		}
		fmt.Fprintf(os.Stderr, "e2e: %s ended: %v\n", program, err)
		printLog(filepath.Join(m.dir, program+".log"))
	}, 5*time.Second)
}

// await repeats a command until it succeeds.
func await(ctx context.Context, cluster *Cluster, program string, args ...string) (last error) {
	_ = wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		_, last = cluster.Exec(ctx, "", program, args...)
		return last == nil, nil
	})
	return last
}

func (m machine) printLogs() {
	paths, _ := filepath.Glob(filepath.Join(m.dir, "*.log"))
	for _, path := range paths {
		printLog(path)
	}
}

func printLog(path string) {
	content, _ := os.ReadFile(path)
	lines := strings.Split(string(content), "\n")
	fmt.Fprintf(os.Stderr, "--- %s\n%s\n", filepath.Base(path), strings.Join(lines[max(0, len(lines)-25):], "\n"))
}
