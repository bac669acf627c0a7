package browsertest

import "fmt"

// Tab presses the Tab key.
func (b *Browser) Tab() { b.press(`"key":"Tab","windowsVirtualKeyCode":9`) }

// Down presses the down arrow.
func (b *Browser) Down() { b.press(`"key":"ArrowDown","windowsVirtualKeyCode":40`) }

// Enter presses the Enter key.
func (b *Browser) Enter() { b.press(`"key":"Enter","windowsVirtualKeyCode":13,"text":"\r"`) }

func (b *Browser) press(key string) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type":%q,%s}`, kind, key))
	}
}
