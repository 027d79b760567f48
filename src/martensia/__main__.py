from martensia.cli.main import main

if __name__ == "__main__":
    main()
