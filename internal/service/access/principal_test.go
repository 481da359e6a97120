package access_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/bulk"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges"
	"ringlet/internal/service/history"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/service/move"
	"ringlet/internal/service/probes"
	"ringlet/internal/service/stats"
	"ringlet/internal/service/tags"
	"ringlet/internal/service/topology"
	"ringlet/internal/service/webhooks"
	"ringlet/internal/transfer/upload"
)

// The services have no stores here, so a method that does anything before its check panics.
func TestEveryServiceChecksItsCaller(t *testing.T) {
	reader := &access.Principal{Workspace: access.DefaultWorkspace, Scopes: access.Read}
	writer := &access.Principal{Workspace: access.DefaultWorkspace, Scopes: access.Write}
	admin := &access.Principal{Workspace: "team", Scopes: access.Admin}
	type refused = map[string][]*access.Principal
	for service, methods := range map[any]refused{
		&links.Service{}: {
			"Create": {reader}, "CreateOne": {reader}, "Import": {reader}, "Update": {reader}, "Delete": {reader}, "EditTag": {reader, writer},
			"Get": {writer}, "List": {writer}, "ShortURL": {{}}, "History": {writer}, "Restore": {reader}, "Move": {admin}, "MoveTag": {admin},
			"Try": {writer}, "FindOrCreate": {reader}, "Retag": {reader, writer},
			"Lookup": {writer}, "WalkVersions": {writer}, "CampaignSettings": {reader},
			"PlanMend": {reader, writer}, "Postings": {writer}, "Rewrite": {reader}, "DeleteTagged": {reader}, "Undo": {reader},
			"Revert": {reader}, "LastChangedBy": {reader}, "ImportInJob": {reader},
			"FindErasable": {reader, writer}, "Erase": {reader, writer},
		},
		&jobs.Service{}: {
			"Start": {reader}, "StartUndo": {reader}, "Cancel": {reader}, "RemoveFiles": {reader}, "Lock": {reader}, "Unlock": {reader},
			"Get": {{}}, "List": {{}}, "Result": {{}}, "Problems": {{}},
			"StartImport": {reader}, "BeginBatch": {reader}, "EndImport": {reader},
		},
		&bulk.Service{Links: &links.Service{}, Jobs: &jobs.Service{}}: {
			"Edit": {reader, writer}, "Delete": {reader}, "Erase": {reader, writer}, "Cancel": {reader}, "Import": {reader},
		},
		&certificates.Service{}: {
			"Retry": {reader, writer, admin},
		},
		&upload.Service{}: {"Start": {reader}, "Lock": {reader}, "Unlock": {reader}},
		&stats.Service{Links: &links.Service{}}: {
			"OfLink": {writer}, "OfTag": {writer}, "OfWorkspace": {writer}, "Total": {writer}, "List": {writer}, "WalkTag": {writer},
			"Totals": {writer}, "TagCounts": {writer}, "WorkspaceCount": {writer},
		},
		&topology.Service{}: {"Overview": {reader, writer}, "Locate": {admin}, "SetDrained": {admin}},
		&domains.Set{}:      {"Add": {admin}, "Update": {admin}, "Remove": {admin}},
		&probes.Service{}:   {"Issue": {admin}, "Visit": {writer}},
		&blocklist.List{}:   {"List": {admin}, "Add": {admin}, "Remove": {admin}},
		&move.Service{}:     {"Start": {admin}, "Status": {admin}, "Cancel": {admin}, "SetTarget": {admin}, "Load": {admin}},
		&history.Service{}:  {"Events": {reader, writer}},
		&backup.Service{}:   {"Download": {reader, writer, admin}},
		&edges.Service{}:    {"Warm": {reader}, "CancelWarming": {reader}, "Warming": {{}}},
		&tags.Service{}:     {"List": {writer}},
		&webhooks.Service{}: {
			"Create": {reader, writer}, "List": {reader, writer}, "Get": {reader, writer}, "Edit": {reader, writer}, "Rotate": {reader, writer},
			"Delete": {reader, writer}, "Test": {reader, writer}, "Resend": {reader, writer},
			"Deliveries": {reader, writer}, "Delivery": {reader, writer},
		},
		&access.Guard{}: {
			"Create": {reader, writer}, "List": {reader, writer}, "Edit": {reader, writer}, "Revoke": {reader, writer},
			"Members": {reader, admin}, "SetMember": {writer, admin}, "RemoveMember": {writer, admin},
			// Anyone may find their own key and workspaces.
			"Find": nil, "Enter": nil, "Workspaces": nil, "NoteSurvey": nil,
		},
	} {
		for method, function := range reflect.ValueOf(service).Methods() {
			takesCaller := slices.Contains(slices.Collect(function.Type().Ins()), reflect.TypeOf(admin))
			callers, listed := methods[method.Name]
			if takesCaller != listed {
				t.Errorf("%T.%s: takes a caller: %v, is listed here: %v", service, method.Name, takesCaller, listed)
			}
			for _, caller := range callers {
				if err := callAs(caller, function); !errors.Is(err, link.ErrForbidden) {
					t.Errorf("%T.%s answered %+v with %v", service, method.Name, *caller, err)
				}
			}
		}
	}
}

func TestOnlyAnEdgeMayCallTheEdgesService(t *testing.T) {
	operator := edges.Caller{Principal: &access.Principal{Workspace: access.DefaultWorkspace, Scopes: access.Admin}, Edge: "sydney"}
	for method, function := range reflect.ValueOf(&edges.Service{}).Methods() {
		if !slices.Contains(slices.Collect(function.Type().Ins()), reflect.TypeOf(operator)) {
			continue
		}
		if err := callAs(operator, function); !errors.Is(err, link.ErrForbidden) {
			t.Errorf("%s answered an operator with %v", method.Name, err)
		}
	}
}

// callAs calls a method with a caller and otherwise zero arguments, and returns its error.
func callAs(caller any, method reflect.Value) error {
	var args []reflect.Value
	for in := range method.Type().Ins() {
		arg := reflect.Zero(in)
		if in == reflect.TypeOf(caller) {
			arg = reflect.ValueOf(caller)
		}
		args = append(args, arg)
	}
	results := method.Call(args)
	last := results[len(results)-1].Interface()
	if result, ok := last.(links.Result); ok {
		return result.Err
	}
	err, _ := last.(error)
	return err
}
