# Packaging: the chart, the image, release files, and the tests that use them. The Makefile includes this.

RELEASE := $(shell sed -n 's/^version: //p' charts/tenure/Chart.yaml)
IMAGE ?= localhost/tenure:$(RELEASE)
PLATFORMS ?= linux/$(shell go env GOARCH)
PLUGIN_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# Any change of flags or platform compiles every dependency again.
RELEASE_FLAGS ?= -trimpath
E2E_PACKAGES ?= ./test/e2e/...

# cross-build PLATFORM COMMAND FOLDER
cross-build = GOOS=$$(dirname $1) GOARCH=$$(basename $1) hack/step.sh "Building $2 for $1" \
	go build $(RELEASE_FLAGS) -tags $(TAGS) -ldflags '-s -w -X main.version=$(RELEASE)' -o $3/ ./cmd/$2
# manifests KUBECTL FOLDER
manifests = $1 kustomize $2 | sed 's|image: localhost/tenure:.*|image: $(IMAGE)|'
installed = --selector tenure.dev/installation --namespace tenure-system

.PHONY: chart image-context image push package dist test-e2e install uninstall deploy undeploy

chart: | need-go ## Write the chart's generated parts from config/ and values.yaml.
	@go run ./hack/chart

image-context: | need-go
	@for platform in $(PLATFORMS); do $(call cross-build,$$platform,manager,bin/image/$$platform); done

image: image-context ## Build the image with Docker, Podman or Buildah (IMAGE, PLATFORMS, ENGINE).
	@hack/image.sh build $(IMAGE) $(PLATFORMS)

push: image-context ## Build the image and push it (IMAGE, PLATFORMS, ENGINE).
	@hack/image.sh push $(IMAGE) $(PLATFORMS)

package: programs
	@rm -rf dist && mkdir dist
	@bin/helm package charts/tenure --destination dist
	@$(call manifests,bin/kubectl,config/default) >dist/install.yaml
	@$(call manifests,bin/kubectl,config/uninstall) >dist/uninstall.yaml

dist: package ## Write the chart, manifests, plugin archives and checksums to dist/ (IMAGE, PLUGIN_PLATFORMS).
	@for platform in $(PLUGIN_PLATFORMS); do \
		$(call cross-build,$$platform,kubectl-tenure,bin/plugin/$$platform); \
		cp LICENSE bin/plugin/$$platform; \
		(cd bin/plugin/$$platform && tar -czf - *) >dist/kubectl-tenure_$(RELEASE)_$${platform/\//_}.tar.gz; \
	done
	@cd dist && sums=$$($$(command -v sha256sum || echo shasum -a 256) *) && echo "$$sums" | tee checksums.txt

test-e2e: RELEASE_FLAGS :=
test-e2e: export PATH := $(CURDIR)/bin:$(PATH):/usr/sbin:/sbin
test-e2e: export TENURE_E2E_IMAGE = $(IMAGE)
test-e2e: export TENURE_E2E_ARCHIVE = $(CURDIR)/bin/image.tar
test-e2e: export TENURE_E2E_CHART = $(CURDIR)/dist/tenure-$(RELEASE).tgz
test-e2e: export TENURE_E2E_MANIFESTS = $(CURDIR)/dist/install.yaml
test-e2e: package $(if $(TENURE_E2E_KUBECONFIG),,image) ## Test with real pods, as root (E2E_PACKAGES, FILTER).
	@hack/programs.sh helm3 $(if $(TENURE_E2E_KUBECONFIG),,node)
	@$(if $(TENURE_E2E_KUBECONFIG),,hack/image.sh save $(IMAGE) $(TENURE_E2E_ARCHIVE))
	go test -tags e2e -count 1 -p 1 -timeout 40m -v -run '$(FILTER)' $(E2E_PACKAGES)

install: | need-helm ## Install or upgrade the chart in the current kube context (IMAGE).
	image=$(IMAGE); helm upgrade --install tenure charts/tenure --namespace tenure-system --create-namespace --wait \
		--set-string "image.repository=$${image%:*},image.tag=$${image##*:}"

uninstall: | need-helm ## Uninstall the chart from the current kube context. CRDs and workloads stay.
	helm uninstall tenure --namespace tenure-system

deploy: | need-kubectl ## Apply config/default to the current kube context (IMAGE).
	$(call manifests,kubectl,config/default) | kubectl apply --server-side --filename -
	kubectl rollout status deployment/tenure --namespace tenure-system --timeout 5m

undeploy: | need-kubectl ## Undo deploy in the current kube context (IMAGE). CRDs and workloads stay.
	kubectl delete mutatingwebhookconfigurations,validatingwebhookconfigurations,deployments $(installed)
	$(call manifests,kubectl,config/uninstall) | kubectl apply --server-side --filename -
	kubectl wait job/tenure-uninstall --namespace tenure-system --for condition=Complete --timeout 5m
	kubectl delete jobs,services,poddisruptionbudgets,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings $(installed)
