package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const tokenLifetime = 365 * 24 * time.Hour

var knownTypes = runtime.SchemeBuilder{scheme.AddToScheme, apiextensionsv1.AddToScheme}

// Actor is someone who talks to the cluster, with credentials of their own.
type Actor struct {
	// Name is the user name that RBAC sees.
	Name string
	// Client has no cache and no rate limit.
	Client client.WithWatch
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credentials.
	Kubeconfig string

	sandbox *Sandbox
	http    *http.Client
}

// User returns a new user who has the rules in a namespace, or everywhere if that is empty.
func (s *Sandbox) User(t testing.TB, namespace string, rules ...rbacv1.PolicyRule) *Actor {
	t.Helper()
	user, err := s.userActor(unique("user"))
	require.NoError(t, err)
	user.Grant(t, namespace, rules...)
	return user
}

// ServiceAccount makes a service account that has the rules in its namespace.
func (s *Sandbox) ServiceAccount(t testing.TB, namespace, name string, rules ...rbacv1.PolicyRule) *Actor {
	t.Helper()
	account := &corev1.ServiceAccount{Namespace: namespace, Name: name}
	require.NoError(t, client.IgnoreAlreadyExists(s.Client.Create(t.Context(), account)))
	actor, err := s.serviceAccountActor(t.Context(), namespace, name)
	require.NoError(t, err)
	actor.Grant(t, namespace, rules...)
	return actor
}

// Kubectl runs kubectl, which must succeed, and returns what it printed.
func (a *Actor) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := a.TryKubectl(t, "", args...)
	require.NoError(t, err)
	return out
}

// TryKubectl runs kubectl in the project's top folder. It returns standard output and error together.
func (a *Actor) TryKubectl(t testing.TB, stdin string, args ...string) (string, error) {
	t.Helper()
	s := a.sandbox
	cmd := exec.CommandContext(t.Context(), s.programs.kubectl(), args...)
	cmd.Dir = s.Root
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+a.Kubeconfig, "KUBECACHEDIR="+s.path("cache"), "KUBERC=off")
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// Build compiles a program of cmd/, and returns its path.
func (s *Sandbox) Build(t testing.TB, name string) string {
	t.Helper()
	program, err := build(t.Context(), s.Root, name)
	require.NoError(t, err)
	return program
}

func (a *Actor) get(ctx context.Context, url string) (string, error) {
	return get(ctx, a.http, url)
}

func (s *Sandbox) userActor(name string, groups ...string) (*Actor, error) {
	s.mu.Lock() // envtest's certificate authority counts its serial numbers without a lock.
	defer s.mu.Unlock()
	user, err := s.env.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	if err != nil {
		return nil, err
	}
	return s.newActor(name, user.Config(), s.path(unique("pki/kubeconfig")))
}

func (s *Sandbox) serviceAccountActor(ctx context.Context, namespace, name string) (_ *Actor, err error) {
	config := rest.AnonymousClientConfig(s.Config)
	if config.BearerToken, err = s.token(ctx, namespace, name); err != nil {
		return nil, err
	}
	return s.newActor("system:serviceaccount:"+namespace+":"+name, config, s.path(unique("pki/kubeconfig")))
}

func (s *Sandbox) token(ctx context.Context, namespace, name string) (string, error) {
	account := &corev1.ServiceAccount{Namespace: namespace, Name: name}
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))},
	}
	err := s.Client.SubResource("token").Create(ctx, account, request)
	return request.Status.Token, err
}

func (s *Sandbox) newActor(name string, config *rest.Config, kubeconfig string) (_ *Actor, err error) {
	config = rest.CopyConfig(config)
	config.Host = strings.TrimSuffix(config.Host, "/")
	config.QPS = -1
	actor := &Actor{Name: name, Config: config, Kubeconfig: kubeconfig, sandbox: s}
	if actor.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}

	options := client.Options{HTTPClient: actor.http}
	if admin := s.Actor; admin != nil {
		options.Scheme, options.Mapper = admin.Client.Scheme(), admin.Client.RESTMapper()
	} else {
		options.Scheme = runtime.NewScheme()
		types := runtime.NewSchemeBuilder(knownTypes.AddToScheme, s.options.Types.AddToScheme)
		if err := types.AddToScheme(options.Scheme); err != nil {
			return nil, err
		}
	}
	if actor.Client, err = client.NewWithWatch(config, options); err != nil {
		return nil, err
	}

	const context = "tenure-sandbox"
	return actor, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: context,
		Contexts:       map[string]*clientcmdapi.Context{context: {Cluster: context, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{context: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			name: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken},
		},
	}, kubeconfig)
}

func unique(prefix string) string {
	return prefix + "-" + rand.String(6)
}
