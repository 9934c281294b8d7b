# From the repository's root: conda env create -f environment.yml && conda activate clusterlib
name: clusterlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - clevercsv>=0.8.2
  - dateparser>=1.2
  - filelock>=3.13
  - ipykernel>=6.17.1
  - ipywidgets>=7.7.1
  - jinja2>=3.1.2
  - jupyter_client>=7.4.9
  - jupyterlab>=4.0
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - msgspec>=0.19
  - nbformat>=5.10.4
  - nbval
  - numpy>=2.0
  - openpyxl>=3.1.2
  - pandas>=2.2.2
  - papermill>=2.6
  - pyarrow>=16
  - python-calamine>=0.6.1
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - sqlglot>=25.20.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - hypothesis
  - pytest
  - pip
  - pip:
      - ucimlrepo>=0.0.7
      - --editable .
