package main

import (
	"errors"
	"flag"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	controllers "github.com/tenure-operator/tenure/controllers/cleanup"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/schedule"
	webhooks "github.com/tenure-operator/tenure/webhooks/cleanup"
)

func cleanupGroup(flags *flag.FlagSet) group {
	var defaultSchedule string
	flags.Func("default-cleanup-schedule", "The schedule of a cleanup policy that gives none. Empty means hourly, at a minute derived from its name.",
		func(value string) (err error) {
			if defaultSchedule = value; value != "" {
				_, err = schedule.Parse(value, time.UTC)
			}
			return err
		})

	return group{
		addToScheme: cleanupv1.AddToScheme,
		setup: func(mgr manager.Manager, services *platform.Platform) error {
			(&webhooks.Policies{DefaultSchedule: defaultSchedule, Catalog: services.Catalog, Clock: services.Clock}).Register(mgr)
			return errors.Join(
				(&controllers.Policies{Platform: services}).Register(mgr),
				mgr.Add(&controllers.TTLs{Platform: services}),
			)
		},
	}
}
