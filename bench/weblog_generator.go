package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

var weblogGenerator = generator{
	name:      "weblog",
	header:    "id,time,ip,method,url,status,bytes,referrer,user_agent,message\n",
	appendRow: appendRequest,
	small:     3_300,
	usual:     1_300_000,
}

// Seeds, one for each kind of thing in the log.
const (
	requestSeed = 0x776562 + iota
	visitorSeed
	pageSeed
	agentSeed
)

const (
	firstRequest    = 1740787200 // 2025-03-01, in Unix seconds
	requestsASecond = 5
	visitors        = 400_000
	pages           = 200_000
)

var (
	siteWords = strings.Fields("black wireless steel kitchen garden cotton travel lamp desk chair kids winter leather camera " +
		"cable coffee running shoes jacket table organic mini portable glass wooden smart watch speaker bottle bag blue red " +
		"outdoor office vintage ceramic linen wool bike helmet tent knife pan towel pillow mirror shelf charger keyboard " +
		"monitor printer notebook candle blanket basket kettle blender drill ladder hammock café crème größe")
	siteSections = strings.Fields("products category blog reviews help brands offers")
	services     = strings.Fields("catalog search cart checkout accounts media pricing stock")
	searchSites  = strings.Fields("www.google.com www.bing.com duckduckgo.com search.yahoo.com www.ecosia.org")
	platforms    = []string{
		"Windows NT 10.0; Win64; x64", "Linux; Android 14; Pixel 8", "Macintosh; Intel Mac OS X 10_15_7",
		"iPhone; CPU iPhone OS 17_4 like Mac OS X", "X11; Linux x86_64", "Linux; Android 13; SM-A536B", "X11; CrOS x86_64 14541.0.0",
	}
	// Each value is repeated in proportion to its share.
	methods  = strings.Fields(strings.Repeat("GET ", 41) + strings.Repeat("POST ", 6) + "PUT HEAD DELETE")
	statuses = strings.Fields(strings.Repeat("200 ", 78) + strings.Repeat("304 ", 8) + strings.Repeat("404 ", 5) + "302 302 302 301 401 403 429 500 503")
	agents   = makeAgents(3000)
)

func makeAgents(n int) []string {
	all := make([]string, n)
	for i := range all {
		random := randomFor(agentSeed, i)
		platform, version := skewed(random, platforms), 133-zipf(random, 30)
		switch kind := random.IntN(20); {
		case kind < 15:
			all[i] = fmt.Sprintf("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.%d.%d Safari/537.36",
				platform, version, 6000+random.IntN(900), random.IntN(200))
		case kind < 19:
			all[i] = fmt.Sprintf("Mozilla/5.0 (%s; rv:%d.0) Gecko/20100101 Firefox/%[2]d.0", platform, version)
		default:
			all[i] = fmt.Sprintf("Mozilla/5.0 (compatible; %sbot/2.%d; +https://crawler.example/about)", skewed(random, services), random.IntN(10))
		}
	}
	return all
}

func appendRequest(line []byte, row int) []byte {
	random := randomFor(requestSeed, row)
	// A visitor keeps one address and one browser. The busiest has about 0.4% of the requests.
	visitor := randomFor(visitorSeed, zipf(random, visitors/16)*16+random.IntN(16))
	status := statuses[random.IntN(len(statuses))]
	line = append(strconv.AppendInt(line, int64(row+1), 10), ',')
	line = time.Unix(firstRequest+int64(row/requestsASecond), 0).UTC().AppendFormat(line, time.DateTime)
	line = fmt.Appendf(line, ",%d.%d.%d.%d,%s,", 1+visitor.IntN(222), visitor.IntN(256), visitor.IntN(256), 1+visitor.IntN(254),
		methods[random.IntN(len(methods))])
	line = append(appendCSVField(line, requestURL(random)), ',')
	line = fmt.Appendf(line, "%s,%d,", status, responseBytes(random, status))
	line = append(appendCSVField(line, referrer(random)), ',')
	line = append(appendCSVField(line, skewed(visitor, agents)), ',')
	return append(appendCSVField(line, logMessage(random, status)), '\n')
}

func appendCSVField(line []byte, value string) []byte {
	if !strings.ContainsAny(value, `",`) {
		return append(line, value...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(value, `"`, `""`)...), '"')
}

func pagePath(random *rand.Rand) string {
	page := randomFor(pageSeed, zipf(random, pages))
	return fmt.Sprintf("/%s/%s-%s-%s-%d", skewed(page, siteSections),
		skewed(page, siteWords), skewed(page, siteWords), skewed(page, siteWords), page.IntN(1_000_000))
}

func requestURL(random *rand.Rand) string {
	switch kind := random.IntN(10); {
	case kind < 6:
		return pagePath(random)
	case kind < 8:
		return fmt.Sprintf("%s?session=%016x", pagePath(random), random.Uint64())
	case kind < 9:
		return fmt.Sprintf("/search?q=%s+%s&page=%d", skewed(random, siteWords), skewed(random, siteWords), 1+zipf(random, 20))
	default:
		return fmt.Sprintf("/api/v2/%s/%d?fields=id,name,price", skewed(random, services), random.IntN(5_000_000))
	}
}

func responseBytes(random *rand.Rand, status string) int {
	switch status {
	case "200":
		return 300 + zipf(random, 2_000_000)
	case "304":
		return 0
	default:
		return 150 + random.IntN(900)
	}
}

func referrer(random *rand.Rand) string {
	switch kind := random.IntN(10); {
	case kind < 3:
		return ""
	case kind < 8:
		return "https://shop.example.com" + pagePath(random)
	default:
		return fmt.Sprintf("https://%s/search?q=%s+%s", skewed(random, searchSites), skewed(random, siteWords), skewed(random, siteWords))
	}
}

func logMessage(random *rand.Rand, status string) string {
	service, elapsed, trace := skewed(random, services), 1+zipf(random, 3000), random.Uint64()>>16
	switch {
	case status[0] == '5':
		return fmt.Sprintf(`upstream "%s-%d" timed out after %d ms, retrying, trace %012x`, service, random.IntN(12), elapsed, trace)
	case status[0] == '4':
		return fmt.Sprintf(`refused by %s: no match for "%s %s", trace %012x`, service, skewed(random, siteWords), skewed(random, siteWords), trace)
	case random.IntN(4) == 0:
		return fmt.Sprintf(`{"service":"%s","ms":%d,"user":%d,"note":"trace %012x"}`, service, elapsed, random.IntN(visitors), trace)
	default:
		return fmt.Sprintf("served by %s in %d ms, cache %s, trace %012x", service, elapsed, skewed(random, []string{"hit", "miss", "stale"}), trace)
	}
}
