from kairo.ui.reminders import render

render()
