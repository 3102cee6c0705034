from kairo.ui.projects import render

render()
