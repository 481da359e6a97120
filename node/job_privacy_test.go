package node_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	types "ringlet/client/wire"
	"ringlet/node"
)

func TestABackupHasNothingOfAnUploadedFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	const name = "Zbigniew Quaxley"
	check := s.upload(types.JobDone, "tag=t&dryRun=true", "Name,URL\n"+name+","+page+"\n")
	equal(t, "the report's example", check.Upload.Columns[0].Example, name)
	mentions(t, s.call(http.MethodGet, jobsPath, nil).body, name)

	// The database has not been compacted, so its log has every write as it was made.
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == "job-files" {
			return filepath.SkipDir
		}
		if stored, _ := os.ReadFile(path); bytes.Contains(stored, []byte(name)) {
			t.Errorf("%s has the name", path)
		}
		return err
	})
	equal(t, "reading the data folder", err, nil)
}

func TestErasureRemovesTheFilesThatNameALink(t *testing.T) {
	t.Parallel()
	s := start(t)
	const file = "URL,Ref,Tags\n" + page + "?t=k3y9,jane-7,vip\n"
	s.upload(types.JobDone, "tag=spring&use=Tags", file)
	again := s.upload(types.JobDone, "tag=spring&use=Tags", file)
	jane := link{Code: s.returnedCodes(again)[0]}
	mend := s.await(s.mend("spring", object{"disabled": true}))
	s.edit(jane.Code, object{"title": "Changed since"}).is(200)
	equal(t, "the undo lists her", s.await(s.undo(mend.ID)).Problems[0].Ref, "jane-7")

	equal(t, "erased", s.erase(object{"tag": "vip", "containing": "k3y9"}).Changed, 1)
	s.neverShows("jane-7", jane)
}
