package objects

import (
	"context"

	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NewClient returns a client with no cache. options must hold an HTTP client and a REST mapper.
func NewClient(config *rest.Config, options client.Options) (client.Client, error) {
	whole, err := client.New(config, options)
	if err != nil {
		return nil, err
	}
	api, err := metadata.NewForConfigAndClient(config, options.HTTPClient)
	return quickDeleter{whole, api}, err
}

// quickDeleter leaves the reply to a deletion undecoded. Decoding it is a sixth of a large run's work.
type quickDeleter struct {
	client.Client

	api metadata.Interface
}

func (c quickDeleter) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	gvk, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return err
	}
	mapping, err := c.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return err
	}
	options := new(client.DeleteOptions).ApplyOptions(opts).AsDeleteOptions()
	return c.api.Resource(mapping.Resource).Namespace(obj.GetNamespace()).Delete(ctx, obj.GetName(), *options)
}
