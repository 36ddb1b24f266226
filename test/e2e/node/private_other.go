//go:build e2e && !linux

package node

import "errors"

func runPrivately(func(*Cluster) int) (int, error) {
	return 0, errors.New("a private node needs Linux: name a cluster in TENURE_E2E_KUBECONFIG")
}
