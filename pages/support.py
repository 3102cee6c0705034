from kairo.ui.support import render

render()
