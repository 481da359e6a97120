package useragent_test

import (
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"ringlet/internal/visitor/useragent"
)

// fixture is a labelled header from github.com/matomo-org/device-detector.
type fixture struct {
	Agent   string `yaml:"user_agent"`
	Headers any
	// Each of these is a map, or null or an empty list when nothing is known.
	Bot, Client, Device, OS any
	Family                  string `yaml:"os_family"`
}

func field(section any, name string) string {
	fields, _ := section.(map[string]any)
	value, _ := fields[name].(string)
	return value
}

// heldOut picks the half of the fixtures that nobody may look at while writing rules.
func (f fixture) heldOut() bool { return sha256.Sum256([]byte(f.Agent))[0]%2 == 1 }

// person reports whether the header is from a browser, or from a web view in an app.
func (f fixture) person() bool {
	kind := field(f.Client, "type")
	webView := kind == "mobile app" && strings.HasPrefix(f.Agent, "Mozilla/")
	return webView || kind == "browser" && !strings.HasPrefix(field(f.Client, "name"), "Headless")
}

// device returns the right class, or "" for cars, watches and others that have none.
func (f fixture) device() string {
	return map[string]string{
		"desktop": "desktop", "smartphone": "mobile", "phablet": "mobile", "feature phone": "mobile",
		"tablet": "tablet", "tv": "tv", "console": "tv",
	}[field(f.Device, "type")]
}

// system returns the right system, or "" if the fixture has none. TVs and consoles have only Android.
func (f fixture) system() string {
	switch name := field(f.OS, "name"); {
	case name == "":
		return ""
	case f.Family == "Android":
		return "android"
	case f.device() == "tv", name == "watchOS":
		return useragent.Other
	}
	systems := map[string]string{"iOS": "ios", "Mac": "macos", "Windows": "windows", "GNU/Linux": "linux", "Chrome OS": "chromeos"}
	return cmp.Or(systems[f.Family], useragent.Other)
}

// browser returns the right name, or "" if Ringlet has none for the browser or app.
func (f fixture) browser() string {
	name := field(f.Client, "name")
	for _, family := range []string{"Opera", "Firefox", "Yandex", "UC Browser", "Huawei Browser", "Vivaldi", "DuckDuckGo", "Facebook"} {
		if strings.HasPrefix(name, family) {
			return family
		}
	}
	return map[string]string{
		"Chrome": "Chrome", "Chrome Mobile": "Chrome", "Chrome Mobile iOS": "Chrome", "Chromium": "Chrome",
		"Chrome Webview": "In-app browser", "Safari": "Safari", "Mobile Safari": "Safari", "Microsoft Edge": "Edge",
		"Internet Explorer": "Internet Explorer", "IE Mobile": "Internet Explorer", "Samsung Browser": "Samsung Internet",
		"Mi Browser": "Xiaomi Browser", "Android Browser": "Android Browser", "Instagram": "Instagram", "TikTok": "TikTok",
	}[name]
}

// readFixtures returns each header once. It leaves out those whose label rests on other headers too.
func readFixtures(t *testing.T) []fixture {
	t.Helper()
	dir := filepath.Join(cmp.Or(os.Getenv("RINGLET_TEST_DATA"), "../../../../shared/data"), "device-detector/Tests")
	files, _ := filepath.Glob(filepath.Join(dir, "fixtures/*.yml"))
	if len(files) == 0 {
		t.Skip("set RINGLET_TEST_DATA to a folder with a clone of matomo-org/device-detector")
	}
	var fixtures []fixture
	seen := map[string]bool{}
	for _, file := range append(files, filepath.Join(dir, "Parser/Client/fixtures/browser.yml")) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var entries []fixture
		if err := yaml.Unmarshal(data, &entries); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, f := range entries {
			if f.Headers == nil && !seen[f.Agent] {
				seen[f.Agent] = true
				fixtures = append(fixtures, f)
			}
		}
	}
	return fixtures
}

// judge returns, for each measure that applies to the fixture, whether got is right.
func (f fixture) judge(got useragent.Class) map[string]bool {
	switch {
	case strings.HasSuffix(field(f.Bot, "category"), "Monitor"):
		return map[string]bool{"site monitors": got.Bot}
	case f.Bot != nil:
		return map[string]bool{"other bots": got.Bot}
	case !f.person():
		return nil
	}
	right := map[string]bool{"people": !got.Bot}
	if f.device() != "" {
		right["device "+f.device()] = got.Device == f.device()
	}
	if f.system() != "" {
		right["system "+f.system()] = got.System == f.system()
	}
	if f.browser() != "" {
		right["named browsers"] = got.Browser == f.browser()
	} else {
		right["unnamed browsers"] = got.Browser == useragent.Other || got.Browser == "In-app browser"
	}
	return right
}

func TestDeviceDetectorFixtures(t *testing.T) {
	classifier := useragent.New()
	right, total := map[string]int{}, map[string]int{}
	for _, f := range readFixtures(t) {
		if !f.heldOut() {
			continue
		}
		for measure, ok := range f.judge(classifier.Classify(f.Agent)) {
			total[measure]++
			if ok {
				right[measure]++
			}
		}
	}
	for _, want := range []struct {
		measure string
		atLeast float64
	}{
		{"site monitors", 95}, {"other bots", 97}, {"people", 99.7},
		{"device desktop", 85}, {"device mobile", 98.5}, {"device tablet", 83}, {"device tv", 77},
		{"system ios", 99}, {"system android", 99.8}, {"system windows", 93}, {"system macos", 94},
		{"system linux", 70}, {"system chromeos", 90}, {"system other", 95},
		{"named browsers", 95}, {"unnamed browsers", 93},
	} {
		share := 100 * float64(right[want.measure]) / float64(max(total[want.measure], 1))
		t.Logf("%-16s %5d of %5d right: %.1f%%", want.measure, right[want.measure], total[want.measure], share)
		if share < want.atLeast {
			t.Errorf("%s: want at least %.1f%%", want.measure, want.atLeast)
		}
	}
}
