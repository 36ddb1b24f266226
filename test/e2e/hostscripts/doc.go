// Package hostscripts runs the install and uninstall scripts for real, on throw-away Debian hosts with systemd.
//
// It needs root, debootstrap, apt, and kubeadm, kubelet and kubectl on the PATH. Each host is a copy of a cached
// root, booted in a user namespace whose root is nobody on the machine, with a network that has only loopback.
package hostscripts
