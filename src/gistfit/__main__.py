from gistfit.cli.main import main

raise SystemExit(main())
