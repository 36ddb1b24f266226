package main

import (
	"crypto/tls"

	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/tenure-operator/tenure/internal/certs"
	"github.com/tenure-operator/tenure/internal/drain"
)

// newWebhookServer returns the server, and the keeper of its certificate unless a folder supplies one.
func newWebhookServer(o *options) (webhook.Server, *certs.Keeper) {
	settings := webhook.Options{Host: o.webhookHost, Port: o.webhookPort, CertDir: o.webhookCertDir}
	var keeper *certs.Keeper
	if o.webhookCertDir == "" {
		var configurations []string
		for _, name := range o.enabledGroups {
			configurations = append(configurations, "tenure-"+name)
		}
		keeper = certs.NewKeeper(o.Namespace, configurations)
		settings.TLSOpts = append(settings.TLSOpts, func(config *tls.Config) { config.GetCertificate = keeper.GetCertificate })
	}
	return &drain.Server{Server: webhook.NewServer(settings), Delay: o.shutdownDelay}, keeper
}
