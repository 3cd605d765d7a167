// Package destinationtest gives tests an S3 server in their own process.
package destinationtest
