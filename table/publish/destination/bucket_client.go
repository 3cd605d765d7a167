package destination

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

const keysAdvice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"

// openBucket takes what follows "s3:/". The prefix is literal, as for the AWS command.
func openBucket(ctx context.Context, address string, spare *memory.Share) (Destination, error) {
	address, slashed := strings.CutPrefix(address, "/")
	name, prefix, _ := strings.Cut(strings.TrimRight(address, "/"), "/")
	switch {
	case !slashed || !regexp.MustCompile(`^[\w.-]+$`).MatchString(name):
		return nil, fault.Invalid.Errorf("an S3 URL is s3://bucket/prefix, with no keys or port; for keys %s, and for another server AWS_ENDPOINT_URL", keysAdvice)
	case strings.ContainsAny(prefix, "?#"):
		return nil, fault.Invalid.Errorf("an S3 URL takes no ? or #; settings come from variables such as AWS_REGION and AWS_ENDPOINT_URL")
	case prefix != "" && checkName(prefix) != nil:
		return nil, fault.Invalid.Errorf("the prefix %q has a part that is empty, . or ..; write it in full", prefix)
	case prefix != "":
		prefix += "/"
	}
	if err := checkListable(prefix); err != nil {
		return nil, err
	}
	client, err := newClient(ctx)
	if err != nil {
		return nil, err
	}
	return &bucket{client, name, prefix, spare}, nil
}

func newClient(ctx context.Context) (*s3.Client, error) {
	web := awshttp.NewBuildableClient().WithTimeout(stallTimeout) // for credentials, whose replies are short
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(web), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot load the AWS settings: %w; check AWS_PROFILE and the files in ~/.aws", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fault.Denied.Errorf("found no AWS credentials; %s (%w)", keysAdvice, withoutSecrets(err))
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		if configured, ok := settings.HTTPClient.(*awshttp.BuildableClient); ok { // it has any AWS_CA_BUNDLE
			web = configured
		}
		o.HTTPClient = stallGuard{web.WithTimeout(0), stallTimeout}
		o.UsePathStyle = o.BaseEndpoint != nil
		// Many servers refuse the newer checksums, so requests carry a digest instead.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		// S3 gives this answer to conditional writes that overlap, and asks for a retry.
		o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
	}), nil
}

// withoutSecrets hides the error that quotes what a credential_process printed.
func withoutSecrets(err error) error {
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return errors.New("the profile's credential_process failed; run it to see why")
	}
	return err
}

// codeOf returns the code with which the server refused a request, if it did.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// explain says what failed and what to do about it. It returns nil for nil.
func (b *bucket) explain(action, name string, err error) error {
	if err == nil {
		return nil
	}
	failed, code := fmt.Sprintf("cannot %s %q", action, b.URI(name)), codeOf(err)
	switch code {
	case "NoSuchKey":
		return fmt.Errorf("%s: %w", failed, fs.ErrNotExist)
	case "NoSuchBucket":
		return fault.NotFound.Errorf("%s: there is no bucket %q; create it, or check AWS_ENDPOINT_URL", failed, b.name)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken":
		return fault.Denied.Errorf("%s: the server refused the credentials (%s); %s, and renew any AWS_SESSION_TOKEN", failed, code, keysAdvice)
	case "AccessDenied", "Forbidden":
		return fault.Denied.Errorf("%s: access is denied; use credentials that may list the bucket and its uploads, and get, put and delete objects and abort uploads under the prefix", failed)
	case "PermanentRedirect", "MovedPermanently", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return fault.Invalid.Errorf("%s: the bucket is not in the region %q (%s); set AWS_REGION to its region", failed, b.client.Options().Region, code)
	case "RequestTimeTooSkewed":
		return fmt.Errorf("%s: this machine's clock is too far from the server's; set it right", failed)
	case "NotImplemented":
		return fmt.Errorf("%s: the server does not implement the request; it must support multipart uploads and If-None-Match on writes", failed)
	}
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return fmt.Errorf("%s: %w; check the network, AWS_ENDPOINT_URL and AWS_REGION", failed, unsent.Err)
	}
	return fmt.Errorf("%s: %w", failed, withoutSecrets(err))
}
