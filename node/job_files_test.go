package node_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/node"
)

// filesWith counts the files of jobs in a data folder that have a text.
func filesWith(dataDir, text string) (count int) {
	_ = filepath.WalkDir(filepath.Join(dataDir, "job-files"), func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			count++
		}
		return nil
	})
	return count
}

func TestOnlyTheUploaderAndAdminsHaveAFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	uploader := s.newKey(object{"scopes": scopes("write")})
	colleague := s.newKey(object{"scopes": scopes("read", "write")})
	check := s.await(s.sendFile("tag=t&dryRun=true", "Name,URL\nJane Roe,"+page+"\nJohn Doe,Doe's page\n", uploader.as()...))
	run := s.await(s.sendFile("tag=t&file="+check.ID, nil, uploader.as()...))
	result := jobsPath + "/" + run.ID + "/result"

	mentions(t, s.call(http.MethodGet, result, nil, uploader.as()...).is(200).body, "Jane Roe")
	mentions(t, s.call(http.MethodGet, result, nil).is(200).body, "Jane Roe")
	s.call(http.MethodGet, result, nil, colleague.as()...).refused(403, "uploader")
	s.call(http.MethodGet, jobsPath+"/"+run.ID+"/problems", nil, colleague.as()...).refused(403, "uploader")
	s.call(http.MethodDelete, result, nil, colleague.as()...).refused(403, "uploader")
	for _, path := range []string{jobsPath, jobsPath + "/" + run.ID} {
		if body := s.call(http.MethodGet, path, nil, colleague.as()...).is(200).body; strings.Contains(body, "oe") {
			t.Errorf("a colleague reads %s", body)
		}
	}

	s.call(http.MethodDelete, result, nil, uploader.as()...).is(204)
	s.call(http.MethodGet, result, nil).refused(410, "removed")
	s.sendFile("tag=t&file="+check.ID, nil).refused(410, "removed")
	s.neverShows("Roe")
	s.neverShows("Doe")
	equal(t, "files with a name", filesWith(dir, "oe"), 0)
	equal(t, "links undone", s.await(s.undo(run.ID)).Changed, 1)
}

func TestAnErasureRemovesTheFilesThatHaveThePerson(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	s.await(s.sendFile("tag=made", "Name,Ref,URL\nJane Roe,jane-7,"+page+"\n"))
	s.await(s.sendFile("tag=checked&dryRun=true", "Name,Ref,URL\nJane Roe,jane-7,"+page+"\n"))
	// This file has no ref, which her link is given later.
	unnamed := s.upload("done", "tag=unnamed", "Name,URL\nJane Roe,"+page+"\n")
	s.edit(s.returnedCodes(unnamed)[0], object{"ref": "jane-7"}).is(200)
	other := s.upload("done", "tag=made", "Name,Ref,URL\nJohn Doe,jane-70,"+page+"\n")

	equal(t, "erased", s.erase(object{"ref": "jane-7"}).Changed, 2)
	s.neverShows("Jane Roe")
	equal(t, "files with her name", filesWith(dir, "Jane Roe"), 0)
	mentions(t, s.returnedFile(other), "John Doe")
}

func TestTwoUploadsAtOnceGiveNobodyTwoLinks(t *testing.T) {
	t.Parallel()
	s := start(t)
	file := recipients(3000)
	first := s.sendFile("tag=t&existing=keep", file).started()
	second := s.sendFile("tag=t&existing=keep", strings.ReplaceAll(file, "Customer", "Client")).started()
	equal(t, "links made", s.awaitEnd(first.ID).Changed+s.awaitEnd(second.ID).Changed, 3000)
	s.holds(3000)
}
