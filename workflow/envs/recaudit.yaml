# For `--software-deployment-method conda`. recaudit itself comes from the environment that runs Snakemake.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - filelock >=3.16
  - jinja2 >=3.1
  - matplotlib-base >=3.10
  - numba >=0.61,<0.69
  - pandas >=3.0
  - platformdirs >=4
  - pyarrow >=18
  - pydantic >=2.9
  - pyyaml >=6
  - requests >=2.32
  - scipy >=1.14
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - urllib3 >=2
  - pip
  - pip:
      - implicit>=0.7.3
