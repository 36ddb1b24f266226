package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/platform"
)

const usage = `Usage:
  manager [flags]            Run the operator.
  manager uninstall [flags]  Wait until no pod in --namespace serves --groups, then remove Tenure's finalizer
                             from their resources. If no manager remains, delete its Lease.

Flags:
`

// group is one API group, which can be switched off as a whole.
type group struct {
	addToScheme func(*runtime.Scheme) error
	// setup registers the group's controllers and webhooks, after the flags are parsed.
	setup func(manager.Manager, *platform.Platform) error
}

type options struct {
	platform.Options

	groups        map[string]group
	enabledGroups []string

	leaderElect    bool
	probeAddress   string
	metricsAddress string
	webhookHost    string
	webhookPort    int
	webhookCertDir string
	shutdownDelay  time.Duration
	logLevel       slog.Level
	showVersion    bool
}

func bindOptions(flags *flag.FlagSet) *options {
	o := &options{webhookPort: 9443, groups: map[string]group{
		"cleanup":   cleanupGroup(flags),
		"gittrack":  gitTrackGroup(flags),
		"installer": installerGroup(flags),
	}}
	o.enabledGroups = slices.Sorted(maps.Keys(o.groups))

	flags.Usage = func() {
		_, _ = fmt.Fprint(flags.Output(), usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.Namespace, "namespace", identity.DefaultAdmin.Namespace, "The namespace that Tenure is installed in.")
	flags.StringVar(&o.AdminAccount, "admin-account", identity.DefaultAdmin.Name, "The service account, in that namespace, for work that names none.")
	flags.IntVar(&o.Concurrency, "concurrency", 64, "The requests in flight that all owners share.")
	flags.Func("protected-namespaces", "Namespaces to treat like kube-system, with commas between them.", listInto(&o.ProtectedNamespaces))
	flags.Func("groups", "The API groups to run, with commas between them. (default "+strings.Join(o.enabledGroups, ",")+")", listInto(&o.enabledGroups))
	flags.BoolVar(&o.leaderElect, "leader-elect", true, "Reconcile only while holding the lease. Turn it off only for a single replica.")
	flags.StringVar(&o.probeAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz and /readyz.")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", ":8443", "Where to serve /metrics, over TLS and to authorized clients only. 0 turns it off.")
	flags.Func("webhook-bind-address", `Where to serve the webhooks. (default ":9443")`, o.setWebhookAddress)
	flags.StringVar(&o.webhookCertDir, "webhook-cert-dir", "", "A folder with tls.crt and tls.key. If it is empty, Tenure makes and rotates its own.")
	flags.DurationVar(&o.shutdownDelay, "shutdown-delay", 0, "How long the webhooks are still served after a signal to stop, while the pod leaves its Service.")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "The least that is logged: debug, info or error. Deletions are logged at info.")
	flags.BoolVar(&o.showVersion, "version", false, "Print the version and exit.")
	return o
}

func listInto(list *[]string) func(string) error {
	return func(value string) error {
		*list = slices.Compact(slices.Sorted(strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' })))
		return nil
	}
}

func (o *options) setWebhookAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	// controller-runtime would take port 0 for its default.
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return errors.New("give a port from 1 to 65535")
	}
	o.webhookHost, o.webhookPort = host, int(number)
	return nil
}

func (o *options) validate(arguments []string) error {
	if len(arguments) > 0 {
		return fmt.Errorf("unexpected argument %q: see --help", arguments[0])
	}
	if o.Concurrency < 1 {
		return fmt.Errorf("--concurrency is %d: it must be at least 1", o.Concurrency)
	}
	if o.shutdownDelay < 0 {
		return fmt.Errorf("--shutdown-delay is %s: it must not be negative", o.shutdownDelay)
	}
	if len(o.enabledGroups) == 0 {
		return errors.New("--groups is empty: name at least one, or leave the flag out for all")
	}
	for _, name := range o.enabledGroups {
		if _, known := o.groups[name]; !known {
			return fmt.Errorf("--groups names %q: the groups are %s", name, strings.Join(slices.Sorted(maps.Keys(o.groups)), ", "))
		}
	}
	for _, name := range o.ProtectedNamespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("--protected-namespaces has %q, which would protect nothing: give exact names of namespaces", name)
		}
	}
	return nil
}
