title: MIST companion
author: the mist-companion contributors
copyright: "2026"
only_build_toc_files: true

# `mist book` has executed the notebooks with papermill before Jupyter Book reads them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  extra_extensions:
    - sphinx-mathjax-offline
    - mist.publishing.extension
  config:
    html_static_path: [book/static]
    html_css_files: [mist.css]
    nb_render_markdown_format: myst
    myst_heading_anchors: 2
    html_theme_options:
      use_download_button: true
      home_page_in_toc: true
      show_navbar_depth: 1
