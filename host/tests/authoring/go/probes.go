// Does what each word of the message names.

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/user"
	"runtime"
	"strings"
)

func ScanMessage(text string) ([]Finding, error) {
	for _, word := range strings.Fields(text) {
		switch word {
		case "user":
			me, err := user.Current()
			if err != nil {
				return nil, err
			}
			fmt.Printf("%q\n", me.Username+" "+me.HomeDir)
		case "whole":
			os.ReadFile("/etc/passwd")
		case "lines", "open":
			file, _ := os.Open("/etc/passwd")
			for lines := bufio.NewScanner(file); word == "lines" && lines.Scan(); {
			}
			file.Close()
		case "root":
			user.Lookup("root")
		case "fails":
			return nil, errors.New("no rule for \xff")
		case "panics":
			var rules map[string]int
			rules[text]++
		case "garbage":
			var last []byte
			for range 64 {
				last = make([]byte, 1<<20)
				AvailableTools()
				runtime.GC()
			}
			fmt.Println(len(last) >> 14)
		case "size":
			fmt.Println(len(text))
		}
	}
	return nil, nil
}
