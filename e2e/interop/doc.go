// Package interop checks published tables against the engines that read them:
// Trino, delta-rs and Spark, with SeaweedFS as the S3 server. Its tests have the
// build tag interop and need scripts/install-interop-tools; `make interop` does
// both. They start and stop every server themselves, on the loopback address only.
package interop
