title: MIST companion
author: the mist-companion contributors
copyright: "2026"
only_build_toc_files: true

# The workflow takes the repository's address from GitHub. To overrule it, or to publish elsewhere,
# write https://github.com/OWNER/NAME here and run `make notebooks`.
repository:
  url: ""
  branch: main

# `mist book` has executed the notebooks with papermill before Jupyter Book reads them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  favicon: book/static/icon.svg

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - mist_book.publishing.extension
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: literal
    napoleon_use_ivar: true
    strip_signature_backslash: true # or `labels_` loses its underscore
    html_context: { default_mode: auto }
    html_static_path: [book/static]
    html_css_files: [mist.css, plots.css]
    html_js_files: [[mist.js, { defer: defer }], [search.js, { defer: defer }]]
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    # A plot's output also holds Plotly's own format, for the notebook that a reader downloads.
    suppress_warnings: [mystnb.unknown_mime_type]
    html_theme_options:
      launch_buttons: # only if the repository has an address
        colab_url: https://colab.research.google.com
        binderhub_url: https://mybinder.org
        notebook_interface: jupyterlab
      use_download_button: true
      home_page_in_toc: true
      show_navbar_depth: 1
      navbar_persistent: [] # The side bar has the search box already.
