package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/tenure-operator/tenure/internal/uninstall"
)

// uninstallTimeout ends the step, with its reason, before Helm's five minutes are up.
const uninstallTimeout = 4 * time.Minute

func runUninstall(ctx context.Context, o *options) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	step, err := uninstall.New(config, o.Namespace)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, uninstallTimeout)
	defer cancel()
	var groups errgroup.Group
	for _, name := range o.enabledGroups {
		groups.Go(func() error { return step.Run(ctx, name+".tenure.dev") })
	}
	if err := groups.Wait(); err != nil {
		return err
	}
	return step.DropLease(ctx, leaseName)
}
