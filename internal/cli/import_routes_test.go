package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestOtherShortenersRoutesBecomeRules(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	const variants = `"testVariants":[{"url":"https://a.test/a","percentage":60},{"url":"https://a.test/b","percentage":40}]`
	dub := u.importText(ExitOK, `[
{"domain":"s.test","key":"app","url":"https://a.test/","clicks":1,"android":"https://a.test/play","ios":"https://a.test/store",
 "geo":{"DE":"https://a.test/de","FR":"https://a.test/fr","AT":"https://a.test/de"},`+variants+`,"testCompletedAt":"2999-01-01T00:00:00Z"},
{"domain":"s.test","key":"over","url":"https://a.test/","geo":{"EU":"https://a.test/eu"},`+variants+`,"testCompletedAt":"2020-01-01"}]`)
	contains(t, fmt.Sprint(dub.Warnings), `"app" had a test that was to end at 2999`, `"over" sent some visitors elsewhere (geo)`)
	lacks(t, fmt.Sprint(dub.Warnings), "ignored")

	rule := func(priority int, path string, conditions ...string) string {
		for i, c := range conditions {
			part := strings.Split(c, " ")
			conditions[i] = fmt.Sprintf(`{"type":%q,"matchKey":%q,"matchValue":%q}`, part[0], part[1], part[2])
		}
		return fmt.Sprintf(`{"longUrl":"https://a.test/%s","priority":%d,"conditions":[%s]}`, path, priority, strings.Join(conditions, ","))
	}
	shlink := u.importText(ExitOK, `{"shortCode":"v3","longUrl":"a.test","deviceLongUrls":{"android":null,"desktop":"https://a.test/pc"}}
{"shortCode":"v4","longUrl":"a.test","hasRedirectRules":true,"redirectRules":[`+
		rule(2, "net", "ip-address  10.1.*.*", "query-param a 1", "valueless-query-param b ", "before-date  2030-01-01T02:00:00+02:00")+","+
		rule(1, "phone", "device  mobile", "language  en_US", "geolocation-country-code  us")+`]}
{"shortCode":"narrow","longUrl":"a.test","hasRedirectRules":true,"redirectRules":[`+
		rule(1, "city", "device  ios", "geolocation-city-name  Paris")+","+rule(2, "both", "language  de", "language  fr")+","+
		rule(3, "kept", "device  linux")+"]}")
	contains(t, fmt.Sprint(shlink.Warnings), `"narrow" sent some visitors elsewhere (redirectRules)`)
	lacks(t, fmt.Sprint(shlink.Warnings), `"v4"`)

	for code, want := range map[string]string{
		"app": "Rules: 1. os=ios https://a.test/store 2. os=android https://a.test/play 3. country=AT,DE https://a.test/de " +
			"4. country=FR https://a.test/fr Split: 60.0% (weight 60) https://a.test/a 40.0% (weight 40) https://a.test/b",
		"over": "",
		"v3":   "Rules: 1. device=desktop https://a.test/pc",
		"v4": "Rules: 1. os=ios,android country=US language=en-US https://a.test/phone " +
			"2. network=10.1.0.0/16 query=a=1&b= before=2030-01-01T00:00:00Z https://a.test/net",
		"narrow": "Rules: 1. os=linux https://a.test/kept",
	} {
		if _, got, _ := strings.Cut(u.ok("link", "get", code), "forwarded"); squeezed(got) != want {
			t.Errorf("%s has %s\nwant %s", code, got, want)
		}
	}
}

func TestARecipientFileGivesRulesAndSplits(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	const content = `Ref,URL,rules,split
m-1,https://a.test/,"[{""when"": {""os"": [""IOS""]}, ""longUrl"": ""a.test/store""}]",-
m-2,https://a.test/,,"[{""longUrl"":""a.test/a"",""weight"":1},{""longUrl"":""a.test/a"",""weight"":1}]"
m-3,https://a.test/,"[{""when"": {""os"": [""ios""], ""contry"": [""DE""]}, ""longUrl"": ""a.test/store""}]",
`
	rows := u.importRows(ExitFailure, content, "--tag", "t")
	for i, want := range []string{"https://a.test/store", "https://a.test/a"} {
		if _, got := visit(t, rows[i][4], asIPhone); got != want {
			t.Errorf("row %d leads to %q", i+1, got)
		}
	}
	again := u.importText(ExitFailure, content, "--tag", "t")
	expectCounts(t, again, "0/2/1", 4)
	if len(again.Warnings) > 0 {
		t.Errorf("the same rules in another spelling get %v", again.Warnings)
	}
	changed := u.importText(ExitFailure, strings.Replace(content, "IOS", "android", 1), "--tag", "t", "--existing", "update")
	contains(t, fmt.Sprint(changed.Warnings), "does not get the row's rules")

	groups := u.importText(ExitOK, "URL,Split\nhttps://a.test/,A\nhttps://a.test/,B\n")
	contains(t, fmt.Sprint(groups.Warnings), `"Split" seems to be about the recipient`)
}
