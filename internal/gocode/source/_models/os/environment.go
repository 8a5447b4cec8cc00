//plait:trusted

package os

import (
	"internal/bytealg"
	"machine"
	"slices"
	"syscall"
)

// environment has what the program has set, as KEY=value, and unset, as KEY.
// It starts out with the two variables that every process has. Of any other it is
// assumed that it is not set.
var environment = []string{firstHome, firstPath}

const firstHome, firstPath = "HOME=/home/user", "PATH=/usr/bin:/bin"

func findVariable(key string) int {
	return slices.IndexFunc(environment, func(entry string) bool {
		return entry == key || len(entry) > len(key) && entry[:len(key)+1] == key+"="
	})
}

func Getenv(key string) string {
	value, _ := LookupEnv(key)
	return value
}

func LookupEnv(key string) (string, bool) {
	machine.Observe(&environment)
	machine.Inherit(&environment)
	i := findVariable(key)
	if i < 0 {
		machine.Assume("$" + key + " is not set")
	} else if environment[i] == firstHome || environment[i] == firstPath {
		machine.Assume("$" + key + " is " + environment[i][len(key)+1:])
	}
	if i < 0 || environment[i] == key {
		return "", false
	}
	return environment[i][len(key)+1:], true
}

// putVariable replaces the entry for a key, or takes it out if entry is "".
func putVariable(key, entry string) {
	machine.Step(&environment)
	machine.Publish(&environment)
	changed := slices.Clone(environment)
	if i := findVariable(key); i >= 0 {
		changed = slices.Delete(changed, i, i+1)
	}
	if entry != "" {
		changed = append(changed, entry)
	}
	environment = changed
}

func Setenv(key, value string) error {
	if key == "" || bytealg.IndexByteString(key, '=') >= 0 || bytealg.IndexByteString(key+value, 0) >= 0 {
		return NewSyscallError("setenv", syscall.EINVAL)
	}
	if key == "GODEBUG" {
		machine.Unsupported("a change of GODEBUG")
	}
	putVariable(key, key+"="+value)
	return nil
}

func Unsetenv(key string) error {
	putVariable(key, key)
	return nil
}

func Clearenv() {
	machine.Step(&environment)
	environment = nil
}

func Environ() (list []string) {
	machine.Assume("the environment has only $HOME, $PATH and what the program sets")
	machine.Observe(&environment)
	machine.Inherit(&environment)
	for _, entry := range environment {
		if bytealg.IndexByteString(entry, '=') >= 0 {
			list = append(list, entry)
		}
	}
	return list
}

// PeekVariable is for models. It is Getenv for a variable that could only move a folder.
func PeekVariable(key string) string {
	machine.Observe(&environment)
	if i := findVariable(key); i >= 0 && environment[i] != key {
		return environment[i][len(key)+1:]
	}
	return ""
}

// SaveVariable is for the model of testing. It returns a function that puts a variable back.
func SaveVariable(key string) func() {
	machine.Observe(&environment)
	entry := ""
	if i := findVariable(key); i >= 0 {
		entry = environment[i]
	}
	return func() { putVariable(key, entry) }
}
