package words_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ringlet/internal/link/words"
)

// listed reports whether the index would lead a query to a text.
func listed(q words.Query, text string) bool {
	keys := words.AppendKeys(nil, text)
	for _, group := range q.Keys() {
		if !slices.ContainsFunc(group, func(key words.Key) bool { return slices.Contains(keys, key) }) {
			return false
		}
	}
	return len(q.Keys()) > 0
}

func TestWhatAQueryFinds(t *testing.T) {
	for _, c := range []struct{ text, finds, misses string }{
		{"Our webinars", "webinar|WEB|we|webinars our|our w", "binar|webinarz|webinars2|w|our x|-"},
		{"Internationalisation", "internationalis", "internationaliz"},
		{"BlackFriday26", "friday|blackfri|friday26|26|black friday 26", "riday|6"},
		{"PDFGuide ÉtéIndien", "guide|pdf|indien", "fguide"},
		{"Plan B", "b|plan b", "p"},
		{"annual_report.pdf l'été", "report|annual-report|pdf|ete", "annualreport"},
		{"Crêpes du marché", "crepes|CRÊPES|marche\u0301", "crepe5"},
		{"Cafe\u0301 du port", "café|cafe", ""},
		{"Straße ΟΔΌΣ Ёлка", "STRASSE|οδοσ|οδός|елка", ""},
		{"Łódź København Đà Nẵng Œuvre Ærø", "lodz|kobenhavn|da nang|oeuvre|aero", ""},
		{"İstanbul Diyarbakır", "istanbul|DIYARBAKIR", ""},
		{"ＳＡＬＥ ﬁnal ｾｰﾙ", "sale|final|セール", ""},
		{"مُحَمَّد שָׁלוֹם हिन्दी", "محمد|שלום|हिन्", ""},
		{"秋季新品发布会报名", "报名|秋季|新品发布会|名|发布 秋季", "名报|秋品"},
		{"大阪支店の案内図 バス", "支店|の案|バス", "パス"},
		{"2027年iPhone发布会 第3回", "iphone|2027|27年|IPHONE发布|年i|第3|3回", "第4"},
		{"신제품발표회 안내", "발표|제품|안내", "표발"},
		{"โปรโมชั่นสินค้าใหม่", "สินค้า|ชั|ใหม่|โมชั่น", "สนคา"},
	} {
		for query := range strings.SplitSeq(c.finds, "|") {
			if q := words.ParseQuery(query); !q.Matches(c.text) || !listed(q, c.text) {
				t.Errorf("%q in %q: matches %v, listed %v", query, c.text, q.Matches(c.text), listed(q, c.text))
			}
		}
		for query := range strings.SplitSeq(c.misses, "|") {
			if words.ParseQuery(query).Matches(c.text) {
				t.Errorf("%q matches %q", query, c.text)
			}
		}
	}
}

func TestTheIndexLeadsToEveryMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("aabBÉéßİæ12 -报名ーか\u3099ชั한\u0301"))
		text := rapid.SliceOfN(letters, 1, 30).Draw(t, "text")
		for start := range text {
			for end := start; end <= len(text); end++ {
				query := string(text[start:end])
				if q := words.ParseQuery(query); q.Matches(string(text)) && !listed(q, string(text)) {
					t.Fatalf("%q matches %q, which is not listed for it", query, string(text))
				}
			}
		}
	})
}

// Stored postings are found by their keys, so another key for the same text needs another reindexing.
func TestKeysStayAsTheyAreStored(t *testing.T) {
	want := []words.Key{{"we", 2}, {"webin", 1}, {"a", 0}, {"报", 13}, {"名", 0}}
	if got := words.AppendKeys(nil, "Wébinars a web 报名"); !slices.Equal(got, want) {
		t.Errorf("the keys are %v", got)
	}
}

func TestAddress(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.acme.test/a/b.pdf?utm_source=x#top":   "acme.test/a/b.pdf",
		"https://xn--mnchen-3ya.test/caf%C3%A9/100%/%FF":   "münchen.test/café/100%/\ufffd",
		"https://a.test/" + strings.Repeat("%C3%A9", 1000): "a.test/" + strings.Repeat("é", 200),
	} {
		if got := words.Address(url); got != want {
			t.Errorf("%.60s gives %q", url, got)
		}
	}
}
