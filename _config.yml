title: Dynamic Programming for MDPs
author: ""  # shown at the foot of each page
copyright: ""
repository:
  url: ""  # gives each page a link to it, and Setup the command that clones it
html:
  favicon: book/static/icon.svg
only_build_toc_files: true

# The lessons show their stored outputs, which nbval proves current.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, deflist, dollarmath]

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  local_extensions:
    tools.site: .
  config:
    language: en_GB
    # Without this, Sphinx crawls .venv.
    include_patterns: [book/*, lessons/*, exercises/*, solutions/*]
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    add_module_names: false
    toc_object_entries_show_parents: hide
    napoleon_custom_sections: [[Attributes, params_style]]
    myst_heading_anchors: 4
    myst_heading_slug_func: tools.site.markup.jupyter_anchor
    mathjax3_config:
      options: {menuOptions: {settings: {inTabOrder: false}}}  # or Tab stops at every formula
      # Sized by the reader's own font, an equation would fit one phone and overflow another.
      chtml: {matchFontHeight: false, scale: 1.05}
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    templates_path: [tools/site/templates]
    html_static_path: [book/static]
    html_css_files: [fonts/fonts.css, course.css, exercises.css, lessons.css, print.css]
    html_js_files: [course.js, print.js]
    html_show_copyright: false
    html_context: {default_mode: auto}  # follow the system; the theme logs an error without it
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'  # of an example, copy just the code
    copybutton_prompt_is_regexp: true
    html_theme_options:
      pygments_dark_style: github-dark-high-contrast  # the default's comments glare
      # Otherwise phones get two search bars and a dead chapter menu.
      navbar_persistent: []
      show_toc_level: 2  # lists the sections under "Going deeper"
      show_navbar_depth: 2  # lists each chapter's exercises and solutions
      home_page_in_toc: false  # the title above the menu is that link
      back_to_top_button: false  # it floats over the pictures
      use_download_button: false
      use_fullscreen_button: false
      footer_content_items: [author.html]
      search_bar_text: Search the course
