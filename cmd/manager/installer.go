package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/controllers/installer/agent"
	"github.com/tenure-operator/tenure/controllers/installer/distribution"
	"github.com/tenure-operator/tenure/controllers/installer/hostconfig"
	"github.com/tenure-operator/tenure/internal/platform"
	webhooks "github.com/tenure-operator/tenure/webhooks/installer"
)

func installerGroup(flags *flag.FlagSet) group {
	ttls := installer.Retention{
		TTLSecondsAfterFinished: secondsFlag(flags, "default-ttl-seconds-after-finished", 600, "How long an action's Job stays after a success, unless it or its config says."),
		TTLSecondsAfterFailure:  secondsFlag(flags, "default-ttl-seconds-after-failure", 86400, "How long it stays after any other end."),
	}
	return group{
		addToScheme: installer.AddToScheme,
		setup: func(mgr manager.Manager, services *platform.Platform) error {
			webhooks.RegisterDistributions(mgr)
			return errors.Join(
				webhooks.Agents{Defaults: ttls, Configs: services.Operator}.Register(mgr),
				agent.Setup(mgr, services),
				distribution.Setup(mgr, services),
				webhooks.RegisterHostConfigs(mgr),
				hostconfig.Setup(mgr, services),
			)
		},
	}
}

// secondsFlag defines a flag that takes only what a TTL field can hold.
func secondsFlag(flags *flag.FlagSet, name string, seconds int32, usage string) *int32 {
	flags.Func(name, fmt.Sprintf("%s (default %d)", usage, seconds), func(value string) error {
		parsed, err := strconv.ParseInt(value, 10, 32)
		if err != nil || parsed < 0 {
			return fmt.Errorf("give whole seconds, from 0 to %d", math.MaxInt32)
		}
		seconds = int32(parsed)
		return nil
	})
	return &seconds
}
