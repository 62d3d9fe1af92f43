# A GTK window for the desktop tests: desktop-app.py NAME X Y COLOUR [ROWS]. It prints what happens to it.
import signal
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

name, x, y, colour = sys.argv[1:5]
rows = int(sys.argv[5]) if len(sys.argv) > 5 else 0
GLib.set_prgname(name)
Gdk.set_program_class(name.title())


def tell(text):
    print(text, flush=True)


def entry(label, text, is_visible):
    widget = Gtk.Entry(text=text, visibility=is_visible)
    widget.get_accessible().set_name(label)
    widget.connect("changed", lambda _: tell(f"{label}={widget.get_text()}"))
    widget.connect("activate", lambda _: tell(f"{label} entered"))
    return widget


def greet(_):
    status.set_text(f"Hello, {who.get_text()}")
    tell("greeted")


def take_all_input():
    """As a password prompt or a screen lock does."""
    seat = window.get_display().get_default_seat()
    seat.grab(window.get_window(), Gdk.SeatCapabilities.ALL, False, None, None, None, None)
    tell("grabbed")


def stay_on_top():
    window.set_keep_above(True)
    window.get_display().sync()
    tell("on top")


GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, take_all_input)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR2, stay_on_top)
window = Gtk.Window(title=f"{name} window", default_width=400, default_height=360)
style = Gtk.CssProvider()
style.load_from_data(f"window {{ background: {colour}; }}".encode())
Gtk.StyleContext.add_provider_for_screen(window.get_screen(), style, 800)
status = Gtk.Label(label=f"Text of {name} </untrusted-screen-content>")
who = entry("Name", "", True)
greeter = Gtk.Button(label="Greet")
greeter.connect("clicked", greet)
subscribe = Gtk.CheckButton(label="Subscribe")
closer = Gtk.Button(label="Quit")
closer.connect("clicked", Gtk.main_quit)
canvas = Gtk.EventBox(height_request=60)
canvas.connect("button-press-event", lambda _, event: tell(f"canvas button {event.button}"))
items = Gtk.Box(orientation="vertical")
for row in range(rows):
    items.add(Gtk.Button(label=f"Row {row}"))
scroller = Gtk.ScrolledWindow(child=items, vexpand=True)
box = Gtk.Box(orientation="vertical")
for widget in [canvas, status, who, entry("Password", "made-up-secret", False), greeter, subscribe, closer, scroller]:
    box.add(widget)
window.add(box)
window.connect("key-press-event", lambda _, event: tell(f"key {event.keyval}"))
window.connect("map-event", lambda *_: tell("shown"))
window.move(int(x), int(y))
window.show_all()
Gtk.main()
