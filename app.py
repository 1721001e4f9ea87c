from pages.widgets.shell import navigation

navigation().run()
