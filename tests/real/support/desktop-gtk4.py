# A GTK 4 window with each kind of field that hides its text.
import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib

GLib.set_prgname("four")
from gi.repository import Gtk

box = Gtk.Box(orientation="vertical")
box.append(Gtk.Label(label="Sign in"))
box.append(Gtk.PasswordEntry(text="made-up-secret"))
box.append(Gtk.Entry(text="made-up-secret", visibility=False))
window = Gtk.Window(title="Sign in", child=box)
window.connect("notify::is-active", lambda *_: print("shown", flush=True))
window.present()
GLib.MainLoop().run()
