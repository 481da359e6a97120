package link

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/client/wire"
)

// Destinations checks the URLs that a link may lead to.
type Destinations interface {
	// Clean returns the exact Location for the URL in a request's field, and its host.
	Clean(field, raw string) (location, host string, err error)
}

// Kind says how a setting is written as text, in a flag or a cell.
type Kind uint8

// The kinds of setting.
const (
	KindText Kind = iota
	// KindTime is an RFC 3339 time.
	KindTime
	// KindSwitch is true or false.
	KindSwitch
	// KindJSON is anything else, such as a number or a list.
	KindJSON
)

// Setting is one field of [wire.Settings], for code that treats them all alike.
type Setting struct {
	// Name and Doc are the field's in the API.
	Name, Doc string
	Kind      Kind
	// Secret marks a setting that is written and never shown.
	Secret bool

	number      int
	keepsShared bool
	// storedIndex and wireIndex find the field in Settings and in wire.Settings.
	storedIndex, wireIndex int

	parse  func(from *wire.Settings, to *Settings) error
	check  func(s *Settings, destinations Destinations) error
	format func(from *Settings, to *wire.Settings)
}

// AllSettings returns every setting, in the order of [wire.Settings].
func AllSettings() []Setting { return slices.Clone(settings) }

// handling is what is particular to a setting that is stored as S and sent as W. parse and format are needed if those types differ.
type handling[S, W any] struct {
	parse  func(name string, value W) (S, error)
	format func(value S) W
	// check refuses a value that is not zero, or returns it as it is to be stored.
	check func(name string, value S, destinations Destinations) (S, error)
	// keepsShared lets a link that was given this setting by an edit still be reused for its bare URL.
	keepsShared bool
	// secret needs no format.
	secret bool
}

// define finds a field by its Go name in both Settings and wire.Settings, and hides its types behind a [Setting].
func define[S, W any](field string, number int, r handling[S, W]) Setting {
	storedField, _ := reflect.TypeFor[Settings]().FieldByName(field)
	wireField, _ := reflect.TypeFor[wire.Settings]().FieldByName(field)
	name, _, _ := strings.Cut(wireField.Tag.Get("json"), ",")
	s := Setting{
		Name: name, Doc: wireField.Tag.Get("doc"), Kind: kindOf[W](), Secret: r.secret,
		number: number, keepsShared: r.keepsShared, storedIndex: storedField.Index[0], wireIndex: wireField.Index[0],
	}
	stored := func(in *Settings) *S { return s.stored(in).Addr().Interface().(*S) }
	sent := func(in *wire.Settings) *wire.Optional[W] { return s.sent(in).Addr().Interface().(*wire.Optional[W]) }
	if r.parse == nil {
		r.parse = func(_ string, value W) (S, error) { return any(value).(S), nil }
		r.format = func(value S) W { return any(value).(W) }
	}
	s.parse = func(from *wire.Settings, to *Settings) (err error) {
		if given := sent(from); !given.Null {
			*stored(to), err = r.parse(name, given.Value)
		}
		return err
	}
	s.check = func(in *Settings, destinations Destinations) (err error) {
		if r.check != nil {
			*stored(in), err = r.check(name, *stored(in), destinations)
		}
		return err
	}
	s.format = func(from *Settings, to *wire.Settings) { *sent(to) = wire.Some(r.format(*stored(from))) }
	return s
}

func kindOf[W any]() Kind {
	switch any(*new(W)).(type) {
	case string:
		return KindText
	case wire.Time:
		return KindTime
	case bool:
		return KindSwitch
	}
	return KindJSON
}

func (s *Setting) stored(in *Settings) reflect.Value {
	return reflect.ValueOf(in).Elem().Field(s.storedIndex)
}

func (s *Setting) sent(in *wire.Settings) reflect.Value {
	return reflect.ValueOf(in).Elem().Field(s.wireIndex)
}

// field returns the setting as [appendField] and [setField] take it.
func (s *Setting) field(in *Settings) any { return s.stored(in).Addr().Interface() }

// Given reports whether the setting is present, as a value or as null.
func (s *Setting) Given(in *wire.Settings) bool { return !s.sent(in).IsZero() }

// Text returns the setting's value as text. One that has no value is empty, or false if it is a switch.
func (s *Setting) Text(in *wire.Settings) string {
	value := s.sent(in).FieldByName("Value")
	switch {
	case value.Kind() == reflect.String:
		return value.String()
	case value.IsZero() && s.Kind != KindSwitch:
		return ""
	}
	text, _ := json.Marshal(value.Interface(), json.Deterministic(true)) // wire types are plain data
	return string(text)
}

// SetText reverses [Setting.Text]. Empty text gives null.
func (s *Setting) SetText(in *wire.Settings, text string) error {
	value := []byte(text)
	if text == "" {
		value = []byte("null")
	} else if s.Kind == KindText || s.Kind == KindTime {
		value, _ = json.Marshal(text, jsontext.AllowInvalidUTF8(true)) // a string cannot fail
	}
	// A misspelt condition that was passed over would widen its rule.
	return json.Unmarshal(value, s.sent(in).Addr().Interface(), json.RejectUnknownMembers(true))
}

// SettingsEdit holds the settings that a request gives.
type SettingsEdit struct {
	// Values is zero where a setting is cleared, or a request does not give it.
	Values Settings
	given  []*Setting
	// password returns the new password. No logger or encoder can print a function's result.
	password func() string
}

// ParseSettings reads the settings of a request.
func ParseSettings(sent wire.Settings) (SettingsEdit, error) {
	var edit SettingsEdit
	for i := range settings {
		setting := &settings[i]
		if !setting.Given(&sent) {
			continue
		}
		if err := setting.parse(&sent, &edit.Values); err != nil {
			return edit, err
		}
		if value := setting.stored(&edit.Values); value.Kind() == reflect.Slice && value.Len() == 0 {
			value.SetZero() // an empty list is the default
		}
		edit.given = append(edit.given, setting)
	}
	if password := sent.Password.Value; password != "" {
		edit.password = func() string { return password }
	}
	return edit, nil
}

// DiffSettings returns the edit that turns one link's settings into another's.
func DiffSettings(from, to Settings) SettingsEdit {
	edit := SettingsEdit{Values: to}
	for i := range settings {
		if setting := &settings[i]; !reflect.DeepEqual(setting.stored(&from).Interface(), setting.stored(&to).Interface()) {
			edit.given = append(edit.given, setting)
		}
	}
	return edit
}

// Pick returns those of a link's settings that the edit gives, and their names in the API.
func (e *SettingsEdit) Pick(from Settings) (picked Settings, names []string) {
	for _, setting := range e.given {
		setting.stored(&picked).Set(setting.stored(&from))
		names = append(names, setting.Name)
	}
	return picked, names
}

// Only returns the edit without the settings that are not named.
func (e *SettingsEdit) Only(names []string) SettingsEdit {
	unnamed := func(setting *Setting) bool { return !slices.Contains(names, setting.Name) }
	return SettingsEdit{Values: e.Values, given: slices.DeleteFunc(slices.Clone(e.given), unnamed)}
}

// Apply checks the settings that are given, and sets them.
func (e *SettingsEdit) Apply(s *Settings, destinations Destinations) error {
	for _, setting := range e.given {
		value := setting.stored(&e.Values)
		setting.stored(s).Set(value)
		if value.IsZero() {
			continue
		}
		if err := setting.check(s, destinations); err != nil {
			return err
		}
	}
	return nil
}

// IsDefault reports whether every setting has its default.
func (s Settings) IsDefault() bool { return reflect.ValueOf(s).IsZero() }

// AllowSharing reports whether an edited link with these settings will do for someone who sends its bare URL.
func (s Settings) AllowSharing() bool {
	return !slices.ContainsFunc(settings, func(setting Setting) bool { return !setting.keepsShared && !setting.stored(&s).IsZero() })
}

// Wire returns the settings as the API shows them: secrets, and those with their default, are absent.
func (s Settings) Wire() (shown wire.Settings) {
	for i := range settings {
		if setting := &settings[i]; !setting.Secret && !setting.stored(&s).IsZero() {
			setting.format(&s, &shown)
		}
	}
	return shown
}
