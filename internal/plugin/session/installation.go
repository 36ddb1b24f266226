package session

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/identity"
)

// installation is what the operator's flags say about its decisions.
type installation struct {
	admin     identity.Account
	protected []string
	// unread is why the defaults are assumed.
	unread error
}

// findInstallation starts from a cluster-scoped object, because any tenant can make a Deployment called tenure.
func findInstallation(ctx context.Context, user client.Reader) installation {
	namespace := identity.DefaultAdmin.Namespace
	var binding rbacv1.ClusterRoleBinding
	unbound := user.Get(ctx, client.ObjectKey{Name: "tenure-core"}, &binding)
	if len(binding.Subjects) > 0 {
		namespace = binding.Subjects[0].Namespace
	}
	var deployment appsv1.Deployment
	unread := user.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "tenure"}, &deployment)

	var args []string
	for _, container := range deployment.Spec.Template.Spec.Containers {
		if container.Name == "manager" {
			args = container.Args
		}
	}
	found := readFlags(namespace, args)
	if unread != nil {
		found.unread = cmp.Or(client.IgnoreNotFound(unread), client.IgnoreNotFound(unbound))
	}
	return found
}

func readFlags(namespace string, args []string) installation {
	flags := pflag.NewFlagSet("manager", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	admin := flags.String("admin-account", identity.DefaultAdmin.Name, "")
	protected := flags.String("protected-namespaces", "", "")
	_ = flags.Parse(args) // The manager would not run with bad ones.
	return installation{
		admin:     identity.Account{Namespace: namespace, Name: *admin},
		protected: append(strings.Fields(strings.ReplaceAll(*protected, ",", " ")), namespace),
	}
}

// NoteSettings says so if the protected namespaces are a guess. They bear only on cluster-wide deletions.
func (s *Session) NoteSettings(caveats *Caveats) {
	if s.installation().unread != nil {
		caveats.Notef("Tenure's Deployment cannot be read, so only kube-* and %s are taken to be protected.", identity.DefaultAdmin.Namespace)
	}
}
