// Package metrics counts what this process does, and writes Prometheus's text format.
//
// A count is one atomic addition, made for a request, a commit or a blocklet and never for a
// row or a page. Prometheus's own client would add its start-up time to every command.
package metrics
